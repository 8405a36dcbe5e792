//! Finds the kernels and the launches in an object, by the marks that `asctwin/language.h` and `asctwin/launch.h`
//! leave in it. Every function has a section of its own, so relocations between sections are the call graph.

use asctwin_arch::CoreKind;
use asctwin_model::{KernelType, Unit};
use object::elf::{SHF_EXECINSTR, SHF_GNU_RETAIN};

use crate::Calls;
use crate::elf::{Elf, SectionId, SymbolId};

/// By the numbers of the vendor's `KernelMetaType`.
const KERNEL_TYPES: [KernelType; 6] = [
    KernelType::AivOnly,
    KernelType::AicOnly,
    KernelType::MixAiv10,
    KernelType::MixAic10,
    KernelType::MixAic11,
    KernelType::MixAic12,
];

/// What a launch site points to until the toolchain knows better.
pub const FACTS_PLACEHOLDER: &str = "asctwin_site_facts";
pub const CUBE_PLACEHOLDER: &str = "asctwin_site_cube_entry";

const POINTER_MARK: &str = "asctwin_launch_by_pointer_";
const OTHER_SIDE_MARK: &str = "asctwin_has_other_side_1";
/// What `__schedmode__(1)` gives to the section of a kernel.
const BATCH_ALIGNMENT: u64 = 1024;
const TYPE_SECTION: &str = ".text.asctwin.";
const DEFAULT_TYPE_MARK: &str = "asctwin_default_task_type_";
const KEYED_TYPE_MARK: &str = "asctwin_keyed_task_type_";

pub struct Kernel {
    pub symbol: SymbolId,
    pub section: SectionId,
}

/// One `<<<>>>`, or one instance of it in a template.
pub struct Site {
    /// The section of its `asctwin::detail::Site`.
    pub record: SectionId,
    /// The function that a core starts in.
    pub entry: SymbolId,
    /// The kernel's symbol, which may be undefined. There is none if the launch is through a pointer that is no
    /// constant, or if an overloaded kernel does nothing in this pass and the call was optimised away.
    pub kernel: Option<SymbolId>,
    pub by_pointer: bool,
}

pub fn uses_cube(kind: KernelType) -> bool {
    kind.cores_per_block(CoreKind::Cube) > 0
}

fn is_kernel_section(elf: &Elf, section: SectionId) -> bool {
    elf.sections[section].has_flag(SHF_GNU_RETAIN) && elf.sections[section].has_flag(SHF_EXECINSTR)
}

fn function_in(elf: &Elf, section: SectionId) -> Option<SymbolId> {
    elf.symbols.iter().position(|symbol| symbol.section == Some(section) && symbol.is_function())
}

pub fn kernels(elf: &Elf) -> Vec<Kernel> {
    let sections = (0..elf.sections.len()).filter(|&section| is_kernel_section(elf, section));
    sections.filter_map(|section| Some(Kernel { symbol: function_in(elf, section)?, section })).collect()
}

/// The names of those with `__schedmode__(1)`.
pub fn in_batch_mode(elf: &Elf) -> Vec<String> {
    let marked = kernels(elf).into_iter().filter(|kernel| elf.sections[kernel.section].alignment() == BATCH_ALIGNMENT);
    marked.map(|kernel| elf.symbols[kernel.symbol].name.clone()).collect()
}

pub fn sites(elf: &Elf) -> Vec<Site> {
    let Some(placeholder) = elf.find(FACTS_PLACEHOLDER) else { return Vec::new() };
    let site = |record: SectionId| {
        let relocations = &elf.sections[record].relocations;
        relocations.iter().find(|relocation| relocation.symbol == placeholder)?;
        let entry = relocations.iter().find_map(|relocation| elf.symbols[relocation.symbol].section)?;
        let called = elf.reachable(&[entry], |section| !is_kernel_section(elf, section));
        let by_pointer = called.iter().any(|&symbol| elf.symbols[symbol].name.starts_with(POINTER_MARK));
        let kernel = if by_pointer { constant_target(elf, entry) } else { kernel_among(elf, &called) };
        Some(Site { record, entry: function_in(elf, entry)?, kernel, by_pointer })
    };
    (0..elf.sections.len()).filter_map(site).collect()
}

/// A call through a `constexpr` pointer is compiled as a direct one, so the entry's code names one kernel.
fn constant_target(elf: &Elf, entry: SectionId) -> Option<SymbolId> {
    let is_plain_code = |section| !is_kernel_section(elf, section) && elf.sections[section].has_flag(SHF_EXECINSTR);
    let named = elf.reachable(&[entry], is_plain_code).into_iter().filter_map(|symbol| elf.symbols[symbol].section);
    let mut kernels = named.filter(|&section| is_kernel_section(elf, section));
    let first = kernels.next()?;
    function_in(elf, first).filter(|_| kernels.all(|other| other == first))
}

fn kernel_among(elf: &Elf, called: &[SymbolId]) -> Option<SymbolId> {
    let defined =
        called.iter().filter_map(|&symbol| elf.symbols[symbol].section).find(|&to| is_kernel_section(elf, to));
    // Besides its kernel, an entry calls only the runtime and the compiler's support routines.
    let is_support = |name: &str| {
        ["__", "_Unwind", "_GLOBAL_", "_ZSt", "asctwin_"].iter().any(|prefix| name.starts_with(prefix))
            || ["memcpy", "memmove", "memset"].contains(&name)
    };
    let declared =
        || called.iter().copied().find(|&id| elf.symbols[id].is_undefined() && !is_support(&elf.symbols[id].name));
    defined.and_then(|section| function_in(elf, section)).or_else(declared)
}

/// What one pass shows of a kernel.
pub struct Evidence<'a> {
    section_name: &'a str,
    /// The undefined symbols that it reaches.
    calls: Vec<&'a str>,
    /// The units of those that are the runtime's.
    units: Vec<Unit>,
}

impl<'a> Evidence<'a> {
    pub fn of(elf: &'a Elf, kernel: &Kernel, declared: Calls) -> Self {
        let reached = elf.reachable(&[kernel.section], |_| true).into_iter().map(|id| &elf.symbols[id]);
        let calls: Vec<_> = reached.filter(|symbol| symbol.is_undefined()).map(|symbol| symbol.name.as_str()).collect();
        let units = calls.iter().filter_map(|symbol| declared.unit_of(symbol)).collect();
        Self { section_name: &elf.sections[kernel.section].name, calls, units }
    }

    /// The type that the source states, or the text of a `__mix__` that the chip does not have.
    pub fn declared_type(&self) -> Result<Option<KernelType>, &'a str> {
        let Some(qualifier) = self.section_name.strip_prefix(TYPE_SECTION) else {
            return Ok(self.marked_type(KEYED_TYPE_MARK).or_else(|| self.marked_type(DEFAULT_TYPE_MARK)));
        };
        Ok(Some(match qualifier {
            "vector" => KernelType::AivOnly,
            "cube" => KernelType::AicOnly,
            "mix(0,1)" => KernelType::MixAiv10,
            "mix(1,0)" => KernelType::MixAic10,
            "mix(1,1)" => KernelType::MixAic11,
            "mix(1,2)" => KernelType::MixAic12,
            _ => return Err(qualifier),
        }))
    }

    /// Marks that disagree, as when the tiling key is not a constant, say nothing.
    fn marked_type(&self, mark: &str) -> Option<KernelType> {
        let mut marks = self.calls.iter().filter_map(|name| name.strip_prefix(mark)?.parse::<usize>().ok());
        KERNEL_TYPES.get(marks.next().filter(|_| marks.next().is_none())?).copied()
    }

    fn needs_any(&self, units: &[Unit]) -> bool {
        self.units.iter().any(|unit| units.contains(unit))
    }

    /// Copies beside cube work are the cube core's own, in source that does not tell the two kinds of core apart.
    fn has_vector_work(&self) -> bool {
        self.needs_any(&[Unit::Vector, Unit::Mixed, Unit::Signal, Unit::VectorBarrier])
            || (self.needs_any(&[Unit::Store]) && !self.has_cube_work())
    }

    /// A cube pass that also holds vector instructions is a vector kernel in which only some parts test for the core.
    fn only_signals(&self) -> bool {
        self.needs_any(&[Unit::Signal]) && !self.needs_any(&[Unit::Vector, Unit::Mixed])
    }

    /// Whether it calls something of ours that does other work on the other kind of core.
    pub fn has_other_side(&self) -> bool {
        self.calls.contains(&OTHER_SIDE_MARK)
    }

    pub fn has_cube_work(&self) -> bool {
        self.needs_any(&[Unit::Cube, Unit::Mixed])
    }
}

/// The type of a kernel that states none, from the instructions in it. As on the device, it may use the hardware's
/// cross-core flags even if it runs on one kind of core.
pub fn deduce_type(vector: &Evidence, cube: Option<&Evidence>) -> KernelType {
    match cube {
        Some(cube) if cube.has_cube_work() && !vector.has_vector_work() => KernelType::MixAic10,
        Some(cube) if cube.has_cube_work() || (cube.only_signals() && cube.calls != vector.calls) => {
            KernelType::MixAic12
        }
        _ => KernelType::MixAiv10,
    }
}
