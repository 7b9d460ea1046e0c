/* Calls, tables, strings and the collector. */
typedef struct lua_State lua_State;
lua_State *luaL_newstate(void);
void luaL_openlibs(lua_State *);
int luaL_loadstring(lua_State *, const char *);
int lua_pcallk(lua_State *, int, int, int, long, void *);

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  return luaL_loadstring(lua,
                         "local function paths(x, y)"
                         "  return (x == 0 or y == 0) and 1 or paths(x - 1, y) + paths(x, y - 1) end "
                         "local seen, names = {}, {} "
                         "for n = 1, 100000 do"
                         "  local name = tostring(n * 7919 % 65537):reverse():gsub('1', 'one')"
                         "  seen[name] = {n}; names[n] = name end "
                         "table.sort(names) "
                         "assert(paths(12, 12) == 2704156)") ||
         lua_pcallk(lua, 0, 0, 0, 0, 0);
}
