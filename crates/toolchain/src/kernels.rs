//! Finds the kernels and the launches in an object, by the marks that `asctwin/language.h` and `asctwin/launch.h`
//! leave in it. Every function has a section of its own, so relocations between sections are the call graph.

use asctwin_model::{CoreKind, KernelType};
use object::elf::{SHF_EXECINSTR, SHF_GNU_RETAIN};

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
const TYPE_SECTION: &str = ".text.asctwin.";
const DEFAULT_TYPE_MARK: &str = "asctwin_default_task_type_";
const KEYED_TYPE_MARK: &str = "asctwin_keyed_task_type_";

/// Parts of the names of runtime functions that only a cube core can execute.
const CUBE_WORK: [&str; 5] = ["cube", "mmad", "fixpipe", "load_data", "matmul"];
/// The beginnings of the names of those that do their part on whichever core runs them, or on none. All others need a
/// vector core, or one to talk to.
const COMMON_CALLS: &str = "add_queue add_slot allocate_ arch_ barrier buffer_ clean_ compiled_ control copy_ core_ \
    cube_ debug_ declare_ default_task_ dequeue dump_ end_ enqueue enter_ event_ fail_ fixpipe free_ init_ is_on_ keyed_task_ l2_ load_ mmad \
    narrowed physical_ place_ pointer pool_ print queue_ reference_ release_ reset_ round_ saturation scalar_ set_ size_ \
    space_ spare_ store_ system_ tiling_ time_ trap user_ wait_";
/// Those among them that have an effect on global memory.
const STORES: [&str; 3] = ["copy_", "store_scalar", "store_word"];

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
    /// constant, or if the kernel does nothing in this pass and the call was optimised away.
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
}

impl<'a> Evidence<'a> {
    pub fn of(elf: &'a Elf, kernel: &Kernel) -> Self {
        let reached = elf.reachable(&[kernel.section], |_| true).into_iter().map(|id| &elf.symbols[id]);
        let calls = reached.filter(|symbol| symbol.is_undefined()).map(|symbol| symbol.name.as_str()).collect();
        Self { section_name: &elf.sections[kernel.section].name, calls }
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

    fn runtime_calls(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().filter_map(|name| name.strip_prefix("asctwin_"))
    }

    fn calls_any(&self, work: &[&str]) -> bool {
        self.runtime_calls().any(|name| work.iter().any(|part| name.contains(part)))
    }

    /// Copies beside cube work are the cube core's own, in source that does not tell the two kinds of core apart.
    fn has_vector_work(&self) -> bool {
        self.calls_for_vector_cores().next().is_some() || (self.calls_any(&STORES) && !self.has_cube_work())
    }

    fn calls_for_vector_cores(&self) -> impl Iterator<Item = &str> {
        self.runtime_calls().filter(|name| !COMMON_CALLS.split(' ').any(|start| name.starts_with(start)))
    }

    /// A cube pass that also holds vector instructions is a vector kernel in which only some parts test for the core.
    fn only_signals(&self) -> bool {
        let is_signal = |name: &str| name.starts_with("cross_core");
        let mut calls = self.calls_for_vector_cores().filter(|name| !name.starts_with("sync_all")).peekable();
        calls.peek().is_some() && calls.all(is_signal)
    }

    pub fn has_cube_work(&self) -> bool {
        self.calls_any(&CUBE_WORK)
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
