//! The tables of the vendor's profiler, a row for each core. What the model or the core lacks is `NA`.

use asctwin_arch::{CoreKind, DType, Pipe, Space};
use asctwin_model::KernelType;
use asctwin_profile::pipes;
use asctwin_timeline::{Facts, Measured, MeasuredCore, Role, Source};

use super::{as_text, header};

const NA: &str = "NA";

/// A table's name, its columns for cube cores, those for vector cores, and those for both.
const TABLES: [(&str, &str, &str, &str); 7] = [
    (
        "PipeUtilization",
        "cube_time(us) cube_ratio mte1_time(us) mte1_ratio mte2_time(us) mte2_ratio mte3_time(us) mte3_ratio \
         fixpipe_time(us) fixpipe_ratio scalar_time(us) scalar_ratio mte3_active_bw(GB/s) fixpipe_active_bw(GB/s) \
         icache_miss_rate scalar_single_time(us) scalar_dual_time(us) scalar_mte1_stall_time(us) \
         scalar_mte2_stall_time(us) scalar_mte3_stall_time(us) scalar_cube_stall_time(us) scalar_wait_ib_time(us) \
         scalar_wait_time(us)",
        "vec_time(us) vec_ratio mte2_time(us) mte2_ratio mte3_time(us) mte3_ratio scalar_time(us) scalar_ratio \
         mte2_active_bw(GB/s) mte3_active_bw(GB/s) icache_miss_rate scalar_single_time(us) scalar_dual_time(us) \
         scalar_mte2_stall_time(us) scalar_mte3_stall_time(us) scalar_stall_by_ub_time(us) \
         scalar_vector_stall_time(us) scalar_wait_ib_time(us) scalar_wait_time(us)",
        "",
    ),
    (
        "ResourceConflictRatio",
        "cube_wait_ratio mte1_wait_ratio mte2_wait_ratio mte3_wait_ratio",
        "vec_total_cflt_ratio vec_bankgroup_cflt_ratio vec_bank_cflt_ratio vec_resc_cflt_ratio vec_mte_cflt_ratio \
         vec_wait_ratio mte2_wait_ratio mte3_wait_ratio",
        "",
    ),
    (
        "ArithmeticUtilization",
        "cube_ratio cube_fp16_ratio cube_int8_ratio cube_fops cube_total_instr_number cube_fp_instr_number \
         cube_int_instr_number",
        "vec_ratio vec_fp32_ratio vec_fp16_ratio vec_int32_ratio vec_int16_ratio vec_misc_ratio vec_fops",
        "",
    ),
    (
        "Memory",
        "l1_read_bw(GB/s) l1_write_bw(GB/s) main_mem_read_bw(GB/s) main_mem_write_bw(GB/s) mte1_instructions \
         mte1_ratio mte2_instructions mte2_ratio mte3_instructions mte3_ratio",
        "ub_to_gm_bw(GB/s) gm_to_ub_bw(GB/s) main_mem_read_bw(GB/s) main_mem_write_bw(GB/s) mte2_instructions \
         mte2_ratio mte3_instructions mte3_ratio",
        "read_main_memory_datas(KB) write_main_memory_datas(KB) GM_to_L1_datas(KB) GM_to_L1_bw_usage_rate(%) \
         L1_to_GM_datas(KB)(estimate) L1_to_GM_bw_usage_rate(%)(estimate) L0C_to_L1_datas(KB) \
         L0C_to_L1_bw_usage_rate(%) L0C_to_GM_datas(KB) L0C_to_GM_bw_usage_rate(%) GM_to_UB_datas(KB) \
         GM_to_UB_bw_usage_rate(%) UB_to_GM_datas(KB) UB_to_GM_bw_usage_rate(%)",
    ),
    (
        "MemoryL0",
        "l0a_read_bw(GB/s) l0a_write_bw(GB/s) l0b_read_bw(GB/s) l0b_write_bw(GB/s) l0c_read_bw_cube(GB/s) \
         l0c_write_bw_cube(GB/s)",
        "",
        "",
    ),
    (
        "MemoryUB",
        "",
        "ub_read_bw_vector(GB/s) ub_write_bw_vector(GB/s) ub_read_bw_scalar(GB/s) ub_write_bw_scalar(GB/s)",
        "",
    ),
    ("L2Cache", L2_COLUMNS, L2_COLUMNS, ""),
];

const L2_COLUMNS: &str = "write_cache_hit write_cache_miss_allocate r0_read_cache_hit r0_read_cache_miss_allocate \
    r1_read_cache_hit r1_read_cache_miss_allocate write_hit_rate(%) read_hit_rate(%) total_hit_rate(%)";

pub fn is_table(name: &str) -> bool {
    TABLES.iter().any(|table| table.0 == name)
}

pub fn basic_info(launches: &[Measured]) -> Vec<Vec<String>> {
    let columns = "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq";
    let row = |measured: &Measured| {
        let launch = &measured.launch;
        let vector_blocks = launch.blocks * launch.kernel_type.cores_per_block(CoreKind::Vector);
        let (kind, mix_blocks) = match launch.kernel_type {
            KernelType::AivOnly | KernelType::MixAiv10 => ("vector", NA.to_owned()),
            KernelType::AicOnly | KernelType::MixAic10 => ("cube", NA.to_owned()),
            KernelType::MixAic11 | KernelType::MixAic12 => ("mix", vector_blocks.to_string()),
        };
        let (task, clock) =
            (format!("{:.6}", measured.costs.microseconds(measured.task)), launch.chip.clock_mhz.to_string());
        let blocks = launch.blocks.to_string();
        vec![
            as_text(&launch.kernel),
            kind.into(),
            task,
            blocks,
            mix_blocks,
            "0".into(),
            NA.into(),
            clock.clone(),
            clock,
        ]
    };
    [header(columns)].into_iter().chain(launches.iter().map(row)).collect()
}

pub fn tables(measured: &Measured) -> impl Iterator<Item = (&'static str, Vec<Vec<String>>)> {
    TABLES.into_iter().map(|(name, cube, vector, both)| {
        let of_kind = |kind, columns: &'static str| {
            ["time(us)", "total_cycles"]
                .into_iter()
                .chain(columns.split_whitespace())
                .map(move |column| (Some(kind), column))
        };
        let shared = both.split_whitespace().map(|column| (None, column));
        let columns: Vec<_> =
            of_kind(CoreKind::Cube, cube).chain(of_kind(CoreKind::Vector, vector)).chain(shared).collect();
        let title = |&(kind, column): &(Option<CoreKind>, &str)| {
            kind.map_or(column.to_owned(), |kind| format!("{}_{column}", kind.prefix()))
        };
        let header = ["block_id", "sub_block_id"].map(str::to_owned).into_iter().chain(columns.iter().map(title));
        let row = |core: &MeasuredCore| {
            let per_block = measured.launch.kernel_type.cores_per_block(core.id.kind) as u16;
            let unit = if core.id.kind == CoreKind::Cube { "cube" } else { "vector" };
            let cell = |&(kind, column): &(Option<CoreKind>, &str)| {
                let value = kind.is_none_or(|kind| kind == core.id.kind).then(|| Meter { measured, core }.read(column));
                match value.flatten().filter(|value| value.is_finite()) {
                    Some(value) if column.contains('(') || column.ends_with("ratio") => format!("{:.6}", value + 0.0),
                    Some(count) => format!("{:.0}", count + 0.0),
                    None => NA.to_owned(),
                }
            };
            let place = [(core.id.index / per_block).to_string(), format!("{unit}{}", core.id.index % per_block)];
            place.into_iter().chain(columns.iter().map(cell)).collect()
        };
        (name, [header.collect()].into_iter().chain(measured.cores.iter().map(row)).collect())
    })
}

struct Meter<'a> {
    measured: &'a Measured,
    core: &'a MeasuredCore,
}

impl Meter<'_> {
    fn sum(&self, wanted: impl Fn(&Source) -> bool, of: impl Fn(&Facts) -> f64) -> f64 {
        self.core.sources.iter().filter(|(source, _)| wanted(source)).map(|(source, _)| of(&source.facts)).sum()
    }

    fn us(&self, cycles: f64) -> f64 {
        self.measured.costs.microseconds(cycles)
    }

    fn gb_per_s(&self, bytes: f64, cycles: f64) -> f64 {
        bytes / self.us(cycles) / 1000.0
    }

    /// The bytes copied between two memories; `None` stands for any.
    fn copied(&self, source: Option<Space>, destination: Option<Space>) -> f64 {
        let fits = |wanted: Option<Space>, space| wanted.is_none_or(|wanted| wanted == space);
        let is_path =
            |copy: &Source| matches!(copy.role, Role::Copy { from, to } if fits(source, from) && fits(destination, to));
        self.sum(is_path, |facts| if facts.global_bytes > 0 { facts.global_bytes } else { facts.written_bytes } as f64)
    }

    fn read(&self, column: &str) -> Option<f64> {
        let cycles = self.core.duration();
        let rate = |bytes| self.gb_per_s(bytes, cycles);
        let on = |pipe| move |source: &Source| source.pipe == pipe;
        let conflicts = |of: fn(&Facts) -> f64| self.sum(on(Pipe::V), of) / cycles;
        let traffic = self.core.traffic;
        let hit_rate = |hits: u64, misses: u64| 100.0 * hits as f64 / (hits + misses) as f64;
        Some(match column {
            "time(us)" => self.us(cycles),
            "total_cycles" => cycles,
            "scalar_wait_time(us)" => self.us(self.core.pipes[Pipe::S as usize].stalled),
            "scalar_mte1_stall_time(us)" => self.us(self.core.queue_full[Pipe::Mte1 as usize]),
            "scalar_mte2_stall_time(us)" => self.us(self.core.queue_full[Pipe::Mte2 as usize]),
            "scalar_mte3_stall_time(us)" => self.us(self.core.queue_full[Pipe::Mte3 as usize]),
            "scalar_cube_stall_time(us)" => self.us(self.core.queue_full[Pipe::M as usize]),
            "scalar_vector_stall_time(us)" => self.us(self.core.queue_full[Pipe::V as usize]),
            "vec_total_cflt_ratio" => conflicts(Facts::conflict_cycles),
            "vec_bankgroup_cflt_ratio" => conflicts(|facts| facts.group_conflict_cycles),
            "vec_bank_cflt_ratio" => conflicts(|facts| facts.bank_conflict_cycles),
            "l1_read_bw(GB/s)" => rate(self.copied(Some(Space::L1), None)),
            "l1_write_bw(GB/s)" => rate(self.copied(None, Some(Space::L1))),
            "l0a_write_bw(GB/s)" => rate(self.copied(None, Some(Space::L0A))),
            "l0b_write_bw(GB/s)" => rate(self.copied(None, Some(Space::L0B))),
            "l0c_write_bw_cube(GB/s)" => rate(self.sum(on(Pipe::M), |facts| facts.written_bytes as f64)),
            "main_mem_read_bw(GB/s)" => rate(self.copied(Some(Space::Gm), None)),
            "main_mem_write_bw(GB/s)" => rate(self.copied(None, Some(Space::Gm))),
            "gm_to_ub_bw(GB/s)" => rate(self.copied(Some(Space::Gm), Some(Space::Ub))),
            "ub_to_gm_bw(GB/s)" => rate(self.copied(Some(Space::Ub), Some(Space::Gm))),
            "read_main_memory_datas(KB)" => self.copied(Some(Space::Gm), None) / 1024.0,
            "write_main_memory_datas(KB)" => self.copied(None, Some(Space::Gm)) / 1024.0,
            "ub_read_bw_vector(GB/s)" => rate(self.sum(on(Pipe::V), |facts| facts.read_bytes as f64)),
            "ub_write_bw_vector(GB/s)" => rate(self.sum(on(Pipe::V), |facts| facts.written_bytes as f64)),
            "ub_read_bw_scalar(GB/s)" => rate(self.sum(on(Pipe::S), |facts| facts.read_bytes as f64)),
            "ub_write_bw_scalar(GB/s)" => rate(self.sum(on(Pipe::S), |facts| facts.written_bytes as f64)),
            "write_cache_hit" => traffic.write_hits as f64,
            "write_cache_miss_allocate" => traffic.write_misses as f64,
            "write_hit_rate(%)" => hit_rate(traffic.write_hits, traffic.write_misses),
            "read_hit_rate(%)" => hit_rate(traffic.read_hits, traffic.read_misses),
            "total_hit_rate(%)" => {
                hit_rate(traffic.read_hits + traffic.write_hits, traffic.read_misses + traffic.write_misses)
            }
            _ => return self.of_pipe(column).or_else(|| self.of_path(column)),
        })
    }

    /// A column that starts with the vendor's word for a pipe.
    fn of_pipe(&self, column: &str) -> Option<f64> {
        let (word, measure) = column.split_once('_')?;
        let &(pipe, _) = pipes(self.core.id.kind).iter().find(|(_, name)| *name == word)?;
        let (spent, cycles) = (self.core.pipes[pipe as usize], self.core.duration());
        let works = |source: &Source| source.pipe == pipe && source.role != Role::Sync;
        let is_float = |source: &Source| source.facts.dtype.is_some_and(DType::is_float);
        let share_of = |dtypes: &[DType]| {
            let of_type =
                |source: &Source| works(source) && source.facts.dtype.is_some_and(|dtype| dtypes.contains(&dtype));
            self.core.sources.iter().filter(|(source, _)| of_type(source)).map(|(_, spent)| spent.busy).sum::<f64>()
                / cycles
        };
        Some(match measure {
            "time(us)" => self.us(spent.busy),
            "ratio" => spent.busy / cycles,
            "wait_ratio" => spent.stalled / cycles,
            "active_bw(GB/s)" => self.gb_per_s(self.sum(works, |facts| facts.global_bytes as f64), spent.busy),
            "instructions" | "total_instr_number" => self.sum(works, |facts| facts.calls as f64),
            "fp_instr_number" => self.sum(|source| works(source) && is_float(source), |facts| facts.calls as f64),
            "int_instr_number" => self.sum(|source| works(source) && !is_float(source), |facts| facts.calls as f64),
            "fops" => self.sum(|source| works(source) && is_float(source), |facts| facts.operations as f64),
            "fp32_ratio" => share_of(&[DType::F32]),
            "fp16_ratio" => share_of(&[DType::F16, DType::Bf16]),
            "int32_ratio" => share_of(&[DType::I32, DType::U32]),
            "int16_ratio" => share_of(&[DType::I16, DType::U16]),
            "int8_ratio" => share_of(&[DType::I8, DType::U8]),
            _ => return None,
        })
    }

    /// A column such as `GM_to_UB_datas(KB)`.
    fn of_path(&self, column: &str) -> Option<f64> {
        let space = |name| Space::ON_CHIP.into_iter().chain([Space::Gm]).find(|space| space.name() == name);
        let (from, rest) = column.split_once("_to_")?;
        let (to, measure) = rest.split_once('_')?;
        let (from, to) = (space(from)?, space(to)?);
        let is_vector_path = from == Space::Ub || to == Space::Ub;
        let bytes =
            (is_vector_path == (self.core.id.kind == CoreKind::Vector)).then(|| self.copied(Some(from), Some(to)))?;
        let peak = self.measured.launch.chip.arch.routes.get(from, to)?.bytes_per_cycle * self.core.duration();
        Some(if measure.starts_with("datas") { bytes / 1024.0 } else { 100.0 * bytes / peak })
    }
}
