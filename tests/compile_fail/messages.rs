//! Mistakes that must not compile, with the messages that they get.

#[test]
fn mistakes_get_clear_compile_errors() {
    trybuild::TestCases::new().compile_fail("mistakes/*.rs");
}
