int replaced(void) { return 2; }
const int replaced_constant = 2;
int call_back(void (*function)(void)) { return function(), 0; }
