//! The attribute that declares a call. `asctwin_declare` says what it means.

use asctwin_declare::Declaration;
use proc_macro::TokenStream;
use syn::{ImplItemFn, parse_macro_input};

/// Exports a function as a call that kernels make: `#[call(symbol, Unit)]`, or `#[call(symbol, Unit, no_site)]`.
#[proc_macro_attribute]
pub fn call(arguments: TokenStream, mut item: TokenStream) -> TokenStream {
    let (declaration, function) = (parse_macro_input!(arguments as Declaration), item.clone());
    let export = declaration.export(&parse_macro_input!(function as ImplItemFn).sig);
    item.extend(TokenStream::from(export.unwrap_or_else(syn::Error::into_compile_error)));
    item
}
