AC_INIT([area], [1])
AC_PROG_CC
AC_CHECK_FUNCS([printf no_such_function])
AC_CHECK_SIZEOF([long])
AC_OUTPUT
