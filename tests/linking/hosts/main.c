/* An engine in C, whose game is a static library in Rust. */

int run_loader(void);

int main(void) {
    return run_loader();
}
