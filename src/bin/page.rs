fn main() {
    #[cfg(target_arch = "wasm32")]
    jobscope::ui::start();
}
