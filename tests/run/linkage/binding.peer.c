int overridden = 10;
int overridden_function(void) { return 30; }
int tentative = 70;
int same_name = 40;
