//! Opens the plugin that its argument names, and then restores a mind from standard input.

use std::error::Error;
use std::ffi::{CString, c_char, c_int, c_void};

const RTLD_NOW: c_int = 2;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
}

pub fn main() -> Result<(), Box<dyn Error>> {
    let path = CString::new(std::env::args().nth(1).ok_or("name a plugin")?)?;
    // SAFETY: the path is a C string, and opening the tests' plugins only registers their types.
    let plugin = unsafe { dlopen(path.as_ptr(), RTLD_NOW) };
    assert!(!plugin.is_null(), "cannot open {path:?}");
    linking_base::load_and_think()
}
