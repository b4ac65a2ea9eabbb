fn main() {
    lanebench_web::start();
}
