// What clang makes of classes, templates and exceptions. It needs no headers.
struct Shape {
    virtual ~Shape() {}
    virtual double area() const = 0;
};

struct Named {
    virtual const char *name() const { return "shape"; }
};

template <int Sides> struct Polygon : Named, virtual Shape {
    double side;
    explicit Polygon(double side) : side(side) {
        if (side < 0) throw Sides;
    }
    double area() const override { return side * side * Sides; }
};

struct Guard {
    Guard();
    ~Guard();
};

Guard global;
thread_local Guard each;

double measure(double side, double (Shape::*method)() const) {
    static Guard once;
    Guard local;
    try {
        Shape *shape = new Polygon<4>(side);
        double area = dynamic_cast<Named *>(shape) ? (shape->*method)() : 0;
        delete shape;
        return area;
    } catch (int sides) {
        return sides;
    } catch (...) {
        throw;
    }
}
