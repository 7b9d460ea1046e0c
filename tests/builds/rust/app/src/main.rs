struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        println!("{} edges", shapes::edges::count());
    }
}

fn main() {
    let _farewell = Farewell;
    let width = std::env::args().nth(1).unwrap().parse().unwrap();
    println!("{} {} {}", derive::shout!(area), shapes::area(width, 7), shapes::UNIT);
}
