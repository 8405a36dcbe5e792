//! Makes one program of a source file's two compilations.
//!
//! The vector pass holds the host code and the vector cores' copy of each kernel. The cube pass, made only when some
//! kernel may need it, holds the cube cores' copy: its functions get the suffix `.cube`, so that no inline function
//! merges with its namesake. Each launch site of the vector pass is then pointed at its twin in the cube pass and at
//! its kernel's type. A kernel exports its type as `<kernel>.facts`, for launches in other source files.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use asctwin_model::KernelType;
use object::elf::{SHF_TLS, SHF_WRITE};

use crate::cache::Key;
use crate::elf::{Elf, SymbolId};
use crate::kernels::{self, CUBE_PLACEHOLDER, Evidence, FACTS_PLACEHOLDER, Kernel, Site, uses_cube};
use crate::source::Sources;
use crate::{BuildOptions, Calls};

/// `asctwin::detail::KERNEL_FACTS`: for each `KernelType` in order, without and with auto-sync, each without and with
/// batch mode.
const FACTS_TABLE: &str = "asctwin_kernel_facts";
const FACTS_SIZE: u64 = 3;

/// Left by a launch that gives its kernel a type with cube cores, whatever the kernel says: see `operator/entry.h`.
const RETYPE_MARK: &str = "asctwin_retyped_for_cube_1";

/// A guess from the source's words, which only lets both passes start at once. `needs_cube_pass` decides.
pub fn expects_cube_pass(sources: &Sources, options: &BuildOptions) -> bool {
    options.chip.arch.cube_core.is_some()
        && (options.relocatable || sources.mention(&["__cube__", "__mix__", "Mmad", "REGIST_MATMUL_OBJ"]))
}

/// `tests_for_core` says whether the user's text tells the kinds of core apart.
pub fn needs_cube_pass(
    vector: &Elf,
    options: &BuildOptions,
    calls: Calls,
    tests_for_core: impl FnOnce() -> bool,
) -> bool {
    let tests_for_core = LazyCell::new(tests_for_core);
    let may_use_cube = |kernel: &Kernel| {
        let evidence = Evidence::of(vector, kernel, calls);
        match evidence.declared_type() {
            Ok(None) => evidence.has_cube_work() || evidence.has_other_side() || *tests_for_core,
            declared => declared.is_ok_and(|declared| declared.is_some_and(uses_cube)),
        }
    };
    let is_defined_elsewhere = |site: &Site| site.kernel.is_some_and(|kernel| vector.symbols[kernel].is_undefined());
    options.chip.arch.cube_core.is_some()
        && (options.relocatable
            || vector.find(RETYPE_MARK).is_some()
            || kernels::sites(vector).iter().any(is_defined_elsewhere)
            || kernels::kernels(vector).iter().any(may_use_cube))
}

/// Edits the passes so that they can be linked together. `unit` tells this source file from all others.
pub fn join(
    vector: &mut Elf,
    mut cube: Option<&mut Elf>,
    unit: &str,
    options: &BuildOptions,
    calls: Calls,
) -> Result<(), String> {
    let types = kernel_types(vector, cube.as_deref(), options, calls)?;
    let table = vector.find(FACTS_TABLE).ok_or("the twin's prelude was not compiled in")?;
    let offset = |kind: KernelType, is_batch: bool| {
        (kind as u64 * 4 + u64::from(options.auto_sync) * 2 + u64::from(is_batch)) * FACTS_SIZE
    };
    let batch_kernels = kernels::in_batch_mode(vector);
    let facts_offset = |kernel: &String| offset(types[kernel], batch_kernels.contains(kernel));
    for Kernel { symbol, .. } in kernels::kernels(vector) {
        let kernel = &vector.symbols[symbol];
        if !kernel.is_local() {
            vector.add_alias(format!("{}.facts", kernel.name), table, facts_offset(&kernel.name), false);
        }
    }

    let twins = cube.as_deref_mut().map(|cube| export_entries(cube, unit)).unwrap_or_default();
    for (name, site) in named_sites(vector, unit) {
        let kernel = kernel_name(vector, &site).or_else(|| twins.get(&name)?.clone());
        if site.by_pointer && kernel.is_none() && types.values().copied().any(uses_cube) {
            return Err("in a source with cube kernels, a function pointer that is launched must be `constexpr`".into());
        }
        let known = kernel.as_ref().and_then(|kernel| types.get(kernel).copied());
        let facts = match (known, kernel) {
            (Some(_), Some(kernel)) => (table, facts_offset(&kernel)),
            (None, Some(kernel)) => (vector.add_undefined(format!("{kernel}.facts")), 0),
            // A pointer that is no constant may lead to any kernel of the source.
            (_, None) => (table, offset(KernelType::MixAiv10, !batch_kernels.is_empty())),
        };
        retarget(vector, &site, FACTS_PLACEHOLDER, facts);
        if twins.contains_key(&name) {
            let twin = vector.add_undefined(name);
            retarget(vector, &site, CUBE_PLACEHOLDER, (twin, 0));
        } else if known.is_some_and(uses_cube) {
            return Err("a cube kernel is launched by code that a macro of the vector core selects".into());
        }
    }
    if let Some(cube) = cube {
        set_apart(cube, vector, options);
    }
    Ok(())
}

fn kernel_types(
    vector: &Elf,
    cube: Option<&Elf>,
    options: &BuildOptions,
    calls: Calls,
) -> Result<HashMap<String, KernelType>, String> {
    let mut on_cube = HashMap::new();
    if let Some(cube) = cube {
        on_cube.extend(
            kernels::kernels(cube)
                .iter()
                .map(|kernel| (&cube.symbols[kernel.symbol].name, Evidence::of(cube, kernel, calls))),
        );
    }
    let type_of = |kernel: &Kernel| {
        let (on_vector, on_cube) =
            (Evidence::of(vector, kernel, calls), on_cube.get(&vector.symbols[kernel.symbol].name));
        let declared = on_vector.declared_type().map_err(|qualifier| {
            let ratio = qualifier.trim_start_matches("mix");
            format!("`__mix__{ratio}` is no kernel type; the ratios are (0, 1), (1, 0), (1, 1) and (1, 2)")
        })?;
        let kind = declared.unwrap_or_else(|| kernels::deduce_type(&on_vector, on_cube));
        // Where one core does both kinds of work, the vector pass is the whole kernel.
        Ok((
            vector.symbols[kernel.symbol].name.clone(),
            if options.chip.arch.cube_core.is_some() { kind } else { KernelType::MixAiv10 },
        ))
    };
    kernels::kernels(vector).iter().map(type_of).collect()
}

fn kernel_name(elf: &Elf, site: &Site) -> Option<String> {
    site.kernel.map(|kernel| elf.symbols[kernel].name.clone())
}

/// Gives each site a name that it has in both passes. Clang numbers lambdas as it meets them, and a pass may meet more
/// of them, so only the order of the numbers counts, among the sites of one line.
fn named_sites(elf: &Elf, unit: &str) -> Vec<(String, Site)> {
    let mut sites = kernels::sites(elf);
    sites.sort_by_key(|site| (elf.symbols[site.entry].name.len(), &elf.symbols[site.entry].name));
    let mut counts = HashMap::new();
    let named = sites.into_iter().map(|site| {
        let parts =
            elf.symbols[site.entry].name.split("$_").map(|part| part.trim_matches(|c: char| c.is_ascii_digit()));
        let stem = Key::default().bytes(unit).words(parts).finish();
        let count = counts.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(0);
        (format!("asctwin.cube.{stem}.{count}"), site)
    });
    named.collect()
}

/// Makes each site's entry visible under the site's name, and returns the kernel that goes with each name.
fn export_entries(cube: &mut Elf, unit: &str) -> HashMap<String, Option<String>> {
    let mut kernels = HashMap::new();
    for (name, site) in named_sites(cube, unit) {
        cube.add_alias(name.clone(), site.entry, 0, true);
        kernels.insert(name, kernel_name(cube, &site));
    }
    kernels
}

fn retarget(elf: &mut Elf, site: &Site, placeholder: &str, (symbol, offset): (SymbolId, u64)) {
    let placeholder = elf.find(placeholder);
    for relocation in &mut elf.sections[site.record].relocations {
        if Some(relocation.symbol) == placeholder {
            (relocation.symbol, relocation.addend) = (symbol, offset as i64);
        }
    }
}

/// Gives the cube pass functions and constants of its own. Variables stay shared, and are constructed once.
fn set_apart(cube: &mut Elf, vector: &Elf, options: &BuildOptions) {
    let defined = vector.symbols.iter().filter(|symbol| symbol.is_exported());
    let sizes_in_vector: HashMap<_, _> = defined.map(|symbol| (&symbol.name, symbol.size())).collect();
    let launched: HashSet<_> = kernels::sites(cube).iter().filter_map(|site| site.kernel).collect();
    for (id, symbol) in cube.symbols.iter_mut().enumerate() {
        if symbol.is_local() || symbol.name.starts_with("asctwin.cube.") {
            continue;
        }
        if let Some(section) = symbol.section.map(|section| &cube.sections[section]) {
            let is_variable =
                section.has_flag(SHF_WRITE) && !section.has_flag(SHF_TLS) && !section.name.starts_with(".data.rel.ro");
            if is_variable && sizes_in_vector.get(&symbol.name) == Some(&symbol.size()) {
                symbol.make_undefined();
            } else {
                symbol.name.push_str(".cube");
            }
        } else if launched.contains(&id) || (options.relocatable && may_be_device_function(&symbol.name)) {
            // Weak, for it exists only if its own source file had a cube pass; if not, no cube core calls it.
            symbol.name.push_str(".cube");
            symbol.make_weak();
        }
    }
    cube.dissolve_comdat_groups();
    cube.drop_constructors();
}

fn may_be_device_function(mangled: &str) -> bool {
    const STANDARD_LIBRARY: [&str; 6] = ["_ZS", "_ZNS", "_ZNKS", "_ZT", "_Zn", "_Zd"];
    // A function's name ends in its parameters; a variable's in a namespace ends in `E`.
    mangled.starts_with("_Z")
        && !mangled.ends_with('E')
        && !STANDARD_LIBRARY.iter().any(|prefix| mangled.starts_with(prefix))
}
