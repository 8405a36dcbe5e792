//! The shape of an architecture's table.

use crate::{
    Banks, Between, Casts, Chip, CoreKind, Costs, Lacks, MemoryDesign, Pipe, Pipes, Position, Route, Space, Types,
};

/// What all chips with one value of `__NPU_ARCH__` have in common.
pub struct Architecture {
    /// The value of `__NPU_ARCH__`.
    pub number: u32,
    /// The value of `__CCE_AICORE__`.
    pub aicore: u32,
    /// The `X` of the macro `__DAV_X__`.
    pub tag: &'static str,
    /// The `N` of the folders `archN` in which operator libraries keep their code for it.
    pub folder_numbers: &'static [u32],

    pub vector_core: CoreDesign,
    /// `None` where the vector cores also do the cube's work.
    pub cube_core: Option<CoreDesign>,
    /// By `Space`.
    pub(crate) memories: [MemoryDesign; Space::COUNT],
    /// By `Position`.
    pub(crate) positions: [Space; Position::COUNT],
    pub ub_banks: Banks,
    pub routes: Between<Route>,
    /// For a queue between two memories, the pipe that fills a buffer and the one that drains it.
    pub queue_pipes: Between<(Pipe, Pipe)>,

    pub types: Types,
    pub casts: Casts,
    /// What the manual does not give it of the calls and types above.
    pub lacks: Option<&'static Lacks>,
    /// Whether a copy of no blocks, or of empty ones, is no instruction at all. If not, the manual forbids it.
    pub skips_empty_copies: bool,
    /// Whether the options that the manual gives to other products are known to do nothing here.
    pub ignores_foreign_options: bool,

    pub library: LibraryTraits,
    pub host: HostPlatform,
    pub(crate) costs: fn(&Chip) -> Costs,
}

/// One kind of core.
pub struct CoreDesign {
    pub pipes: Pipes,
    pub memories: &'static [Space],
    pub per_ai_core: u16,
    /// What the compiler defines in its pass for this kind alone.
    pub macros: &'static [&'static str],
}

/// What the vendor's kernel library does in its own way on each architecture.
pub struct LibraryTraits {
    /// The start of a workspace, which a kernel's own part follows.
    pub system_workspace_bytes: u32,
    /// The top of UB, which some calls use without asking.
    pub reserved_scratch_bytes: u32,
    /// `Broadcast` spreads a column through scratch space of the result's shape, and not a block for each row.
    pub broadcasts_whole_rows: bool,
    /// It has `TransData`.
    pub converts_formats: bool,
    /// `UnPad` turns rows in scratch space, as `Pad` does.
    pub unpads_through_scratch: bool,
    /// `Matmul` takes half by `int8_t`.
    pub multiplies_mixed_types: bool,
}

/// What tiling functions are told, from the vendor's platform files.
pub struct HostPlatform {
    /// The number of its `SocVersion`.
    pub soc_version: u32,
    /// `GetLibApiWorkSpaceSize`.
    pub library_workspace_bytes: u32,
    /// The workspace of groups of cores, where there are such.
    pub group_workspace_bytes: Option<u32>,
    /// 0 where kernels see no vector registers.
    pub vector_register_bytes: u32,
    /// For one core.
    pub l2_bytes_per_cycle: u32,
    /// The instructions by which tiling functions tell chips apart, and their types.
    pub intrinsics: &'static [(&'static str, &'static str)],
}

impl Architecture {
    /// Those of all chips, the default chip's first.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Chip::all().chunk_by(|a, b| a.arch.number == b.arch.number).map(|chips| chips[0].arch)
    }

    #[inline]
    pub fn core(&self, kind: CoreKind) -> &CoreDesign {
        match (kind, &self.cube_core) {
            (CoreKind::Cube, Some(cube)) => cube,
            _ => &self.vector_core,
        }
    }

    #[inline]
    pub fn memory(&self, space: Space) -> &MemoryDesign {
        &self.memories[space as usize]
    }

    #[inline]
    pub fn space_of(&self, position: Position) -> Space {
        self.positions[position as usize]
    }

    /// The macros that the device's compiler defines when it compiles for one kind of core.
    pub fn macros(&self, pass: CoreKind) -> Vec<(String, String)> {
        let mut macros = vec![
            ("__CCE__".to_owned(), "1".to_owned()),
            ("__NPU_ARCH__".to_owned(), self.number.to_string()),
            ("__CCE_AICORE__".to_owned(), self.aicore.to_string()),
            (format!("__DAV_{}__", self.tag), "1".to_owned()),
        ];
        macros.extend(self.core(pass).macros.iter().map(|&name| (name.to_owned(), "1".to_owned())));
        macros
    }
}
