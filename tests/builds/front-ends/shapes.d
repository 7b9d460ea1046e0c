import core.stdc.stdio : printf;

interface Shape { int area(); }

class Box : Shape {
    int side;
    this(int side) { this.side = side; }
    int area() {
        if (side < 0) throw new Exception("negative");
        return side * side;
    }
}

int calls; // Thread-local, as every global of D is.

void main() {
    int total;
    foreach (side; [6, -1, 2]) {
        scope (exit) calls++;
        Shape shape = new Box(side);
        try total += shape.area();
        catch (Exception) total += 2;
    }
    printf("%d %d\n", total, calls);
}
