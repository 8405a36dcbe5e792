//! Reads the declaration of a call that kernels make, and writes its exported function.
//!
//! ```text
//! #[call(asctwin_cast, Vector)]
//! pub fn cast(core: &mut Core, call: &VectorCall, dst: &Tensor, src: &Tensor, rounding: Rounding) -> Step
//! ```
//!
//! The attribute and the build script both read it here, so that the export, its line in `asctwin/abi.h` and the
//! toolchain's table of units cannot disagree. The export has the function's parameters without the core, and takes a
//! `&str` as an `ApiName`. A call that is rejected, or is of the other kind of core, gives its result's default.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, File, FnArg, GenericArgument, Ident, ImplItem, Item, Pat, PathArguments, ReturnType, Signature, Token,
    Type,
};

/// The arguments of the attribute.
pub struct Declaration {
    symbol: Ident,
    /// A variant of `asctwin_model::Unit`.
    unit: Ident,
    /// False with `no_site`, for a call that can cause neither an event nor a finding: it is spared the stack walk.
    has_site: bool,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let words = Vec::from_iter(input.parse_terminated(Ident::parse, Token![,])?);
        match &words[..] {
            [symbol, unit, rest @ ..] if rest.iter().all(|word| word == "no_site") => {
                Ok(Self { symbol: symbol.clone(), unit: unit.clone(), has_site: rest.is_empty() })
            }
            _ => Err(input.error("expected the exported symbol, the unit, and perhaps `no_site`")),
        }
    }
}

/// How a declared function gets its core.
#[derive(PartialEq)]
enum CoreParameter {
    Receiver,
    First,
    /// It looks for the core itself.
    None,
}

/// A function that the runtime exports, whether it is declared or written out.
pub struct Export {
    pub symbol: String,
    /// Its head, as Rust.
    pub signature: String,
    /// Given if it is declared.
    pub unit: Option<String>,
}

pub fn exports_in(file: &File) -> syn::Result<Vec<Export>> {
    let mut functions = Vec::new();
    for item in &file.items {
        match item {
            Item::Fn(function) => functions.push((&function.attrs, &function.sig)),
            Item::Impl(block) => functions.extend(block.items.iter().filter_map(|member| match member {
                ImplItem::Fn(method) => Some((&method.attrs, &method.sig)),
                _ => None,
            })),
            _ => {}
        }
    }
    let mut exports = Vec::new();
    for (attributes, function) in functions {
        let name = function.ident.to_string();
        if let Some(declaration) = Declaration::among(attributes).transpose()? {
            let signature = declaration.export_signature(function)?.to_string();
            let (symbol, unit) = (declaration.symbol.to_string(), Some(declaration.unit.to_string()));
            exports.push(Export { symbol, signature, unit });
        } else if function.abi.is_some() && name.starts_with("asctwin_") {
            let signature = quote!(#[unsafe(no_mangle)] pub #function).to_string();
            exports.push(Export { symbol: name, signature, unit: None });
        }
    }
    Ok(exports)
}

impl Declaration {
    fn among(attributes: &[Attribute]) -> Option<syn::Result<Self>> {
        attributes.iter().find(|attribute| attribute.path().is_ident("call")).map(Attribute::parse_args)
    }

    /// The head of the exported function.
    fn export_signature(&self, function: &Signature) -> syn::Result<TokenStream> {
        let parameters = parameters(function)?.into_iter().map(|(name, of_type)| match is_str(of_type) {
            true => quote!(#name: ::asctwin_machine::ApiName),
            false => quote!(#name: #of_type),
        });
        let result = match step_of(function) {
            Some(inner) => inner.map(|inner| quote!(-> #inner)),
            None => match &function.output {
                ReturnType::Type(_, result) if !matches!(**result, Type::Never(_)) => Some(quote!(-> #result)),
                _ => None,
            },
        };
        let symbol = &self.symbol;
        Ok(quote!(#[unsafe(no_mangle)] pub extern "C" fn #symbol(#(#parameters),*) #result))
    }

    /// The exported function, which finds the calling thread's core and the user's call stack.
    pub fn export(&self, function: &Signature) -> syn::Result<TokenStream> {
        let (signature, name, unit) = (self.export_signature(function)?, &function.ident, &self.unit);
        let arguments = parameters(function)?.into_iter().map(|(name, of_type)| match is_str(of_type) {
            true => quote!(#name.get()),
            false => quote!(#name),
        });
        let core = core_parameter(function);
        if core == CoreParameter::None {
            return Ok(quote!(#[doc(hidden)] #signature { #name(#(#arguments),*) }));
        }
        let owner = (core == CoreParameter::Receiver).then(|| quote!(Self::));
        let outcome = step_of(function).map(|_| quote!(.unwrap_or_default()));
        let way = if self.has_site { quote!(on_core) } else { quote!(ask_core) };
        Ok(quote! {
            #[doc(hidden)]
            #signature {
                ::asctwin_machine::entry::#way(|on| match on.has_unit(::asctwin_model::Unit::#unit) {
                    true => #owner #name(on, #(#arguments),*) #outcome,
                    false => Default::default(),
                })
            }
        })
    }
}

fn core_parameter(function: &Signature) -> CoreParameter {
    match function.inputs.first() {
        Some(FnArg::Receiver(_)) => CoreParameter::Receiver,
        Some(FnArg::Typed(first)) if refers_to(&first.ty, "Core") => CoreParameter::First,
        _ => CoreParameter::None,
    }
}

fn parameters(function: &Signature) -> syn::Result<Vec<(&Ident, &Type)>> {
    let inputs = function.inputs.iter().skip(usize::from(core_parameter(function) != CoreParameter::None));
    inputs
        .map(|input| {
            if let FnArg::Typed(typed) = input
                && let Pat::Ident(pattern) = &*typed.pat
            {
                return Ok((&pattern.ident, &*typed.ty));
            }
            Err(syn::Error::new_spanned(input, "a parameter that crosses the C ABI needs a plain name"))
        })
        .collect()
}

fn is_str(of_type: &Type) -> bool {
    refers_to(of_type, "str")
}

fn refers_to(of_type: &Type, name: &str) -> bool {
    matches!(of_type, Type::Reference(to) if matches!(&*to.elem, Type::Path(path) if path.path.is_ident(name)))
}

/// For a function that gives a `Step`, the type of its value, if it has one.
fn step_of(function: &Signature) -> Option<Option<&GenericArgument>> {
    let ReturnType::Type(_, result) = &function.output else { return None };
    let Type::Path(result) = &**result else { return None };
    match &result.path.segments.last().filter(|last| last.ident == "Step")?.arguments {
        PathArguments::AngleBracketed(inner) => Some(inner.args.first()),
        _ => Some(None),
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn an_export_drops_the_core_and_the_step() {
        let declaration: Declaration = parse_quote!(asctwin_count, Vector);
        let export = declaration.export_signature(&parse_quote!(fn count(core: &mut Core, api: &str) -> Step<u64>));
        let wanted =
            quote!(#[unsafe(no_mangle)] pub extern "C" fn asctwin_count(api: ::asctwin_machine::ApiName) -> u64);
        assert_eq!(export.unwrap().to_string(), wanted.to_string());
    }

    #[test]
    fn a_declaration_needs_a_unit_and_plain_parameters() {
        assert!(syn::parse2::<Declaration>(quote!(asctwin_count)).is_err());
        let declaration: Declaration = parse_quote!(asctwin_count, Any, no_site);
        assert!(declaration.export(&parse_quote!(fn count(&mut self, (a, b): (u8, u8)))).is_err());
    }
}
