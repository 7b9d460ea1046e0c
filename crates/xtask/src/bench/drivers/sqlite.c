/* Fills, indexes, joins and sorts a table in memory. */
typedef struct sqlite3 sqlite3;
int sqlite3_open(const char *, sqlite3 **);
int sqlite3_exec(sqlite3 *, const char *, void *, void *, char **);

int main(void) {
  sqlite3 *db;
  return sqlite3_open(":memory:", &db) ||
         sqlite3_exec(db,
                      "create table t(n integer primary key, k, name);"
                      "with recursive c(n) as (select 1 union all select n + 1 from c where n < 150000)"
                      "  insert into t select n, n * 7919 % 10007, hex(n * n) from c;"
                      "create index by_k on t(k, name);"
                      "select count(*) from t a join t b on a.n = b.k where b.name like '%34%';"
                      "select k, max(name) from t group by k order by 2;",
                      0, 0, 0);
}
