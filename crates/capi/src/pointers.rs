//! Between C's pointers and Rust's values.

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice};

use crate::messages::DownhaulMessages;

pub fn boxed<T>(value: Option<T>) -> *mut T {
    value.map_or(ptr::null_mut(), |value| Box::into_raw(Box::new(value)))
}

pub unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        drop(unsafe { Box::from_raw(pointer) });
    }
}

pub unsafe fn required<'a, T>(pointer: *const T, said: &mut DownhaulMessages) -> Option<&'a T> {
    unsafe { pointer.as_ref() }.or_else(|| said.refuse("an argument is NULL"))
}

pub unsafe fn array<'a, T>(
    start: *const T,
    count: usize,
    said: &mut DownhaulMessages,
) -> Option<&'a [T]> {
    match count {
        0 => Some(&[]),
        _ => unsafe { required(start, said).map(|_| slice::from_raw_parts(start, count)) },
    }
}

pub unsafe fn bytes<'a>(
    start: *const c_void,
    size: usize,
    said: &mut DownhaulMessages,
) -> Option<&'a [u8]> {
    unsafe { array(start.cast(), size, said) }
}

pub unsafe fn text<'a>(string: *const c_char, said: &mut DownhaulMessages) -> Option<&'a str> {
    let string = unsafe { required(string, said).map(|_| CStr::from_ptr(string)) }?;
    string.to_str().ok().or_else(|| said.refuse(&format!("{string:?} is not UTF-8")))
}
