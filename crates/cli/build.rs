fn main() {
    // The page is embedded from `dist`, which may appear, change or go at any time.
    println!("cargo::rerun-if-changed=../../dist");
}
