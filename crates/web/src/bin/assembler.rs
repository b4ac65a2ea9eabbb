fn main() {
    lanebench_web::assembler::start();
}
