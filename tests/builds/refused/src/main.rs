fn main() {
    println!("{}", middle::marked(middle::answer() as u8));
}
