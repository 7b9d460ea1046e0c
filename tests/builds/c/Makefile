CFLAGS = -g -MMD -MP

main: main.o area.o

-include main.d area.d
