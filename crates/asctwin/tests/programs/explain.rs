//! Builds the faulty and the mended example of every code, as `asctwin explain` prints them, into one program.

use libtest_mimic::Trial;

use crate::support::{Folder, repository};

pub fn tests() -> Vec<Trial> {
    trials![each_faulty_example_gives_its_code_and_each_mended_one_does_not, the_names_of_npu_check_lead_to_our_codes]
}

const KERNEL: &str = r#"
__global__ __mix__(0, 1) void NAME(GM_ADDR xs, GM_ADDR ys, GM_ADDR both)
{
    InitSocState();
    GlobalTensor<float> x, y, shared;
    x.SetGlobalBuffer((__gm__ float*)xs + GetBlockIdx() * 256, 256);
    y.SetGlobalBuffer((__gm__ float*)ys + GetBlockIdx() * 256, 256);
    shared.SetGlobalBuffer((__gm__ float*)both, 256);
BODY
}

void run_NAME(host::Device& device)
{
    const std::vector<float> zeros(512);
    host::Buffer<float> x(zeros), y(zeros), shared(zeros);
    NAME<<<2, nullptr, device.stream>>>(x.addr, y.addr, shared.addr);
    device.wait();
    y.read();
}
"#;
const HOST: &str = "\nvoid run_NAME(host::Device&)\n{\nBODY\n}\n";

/// The indented lines under a title, without their marks.
fn example(explanation: &str, title: &str) -> String {
    let (_, rest) = explanation.split_once(&format!("\n{title}:\n\n")).unwrap_or_else(|| panic!("{explanation}"));
    rest.lines().take_while(|line| !line.is_empty()).map(|line| format!("{}\n", &line[3..])).collect()
}

fn each_faulty_example_gives_its_code_and_each_mended_one_does_not() {
    let folder = Folder::new();
    let list = folder.asctwin(&["explain"]).exits_with(0).stdout;
    let codes: Vec<_> = list.lines().skip(1).filter_map(|row| row.split(' ').next()).collect();
    // Its example takes a tiling function, as those of `tests/kernels/host` have.
    let codes: Vec<_> = codes.into_iter().filter(|code| *code != "tiling-mismatch").collect();
    assert!(codes.len() > 30, "{list}");
    let mut source = String::from("#include \"kernel_operator.h\"\n#include \"case.h\"\nusing namespace AscendC;\n");
    let mut calls = String::new();
    for (index, code) in codes.iter().enumerate() {
        let explanation = folder.asctwin(&["explain", code]).exits_with(0).stdout;
        let template = if explanation.contains("Two cores run this") { KERNEL } else { HOST };
        for title in ["Faulty", "Mended"] {
            source +=
                &template.replace("NAME", &format!("{title}{index}")).replace("BODY", &example(&explanation, title));
            calls += &format!("run_{title}{index}, ");
        }
    }
    source += &format!(
        "int main(int argc, char** argv) {{ host::Device device; void (*runs[])(host::Device&) = {{{calls}}};
        aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1);
        runs[host::variant(argc, argv)](device); }}\n"
    );
    folder.write("examples.asc", source);

    let include = repository("tests/kernels/cases");
    let mut complaints = String::new();
    for (variant, (code, is_faulty)) in codes.iter().flat_map(|code| [(code, true), (code, false)]).enumerate() {
        let timeout = if *code == "timeout" && is_faulty { "0.5" } else { "60" };
        let schedule = if *code == "schedule-dependent" { "hostile" } else { "program" };
        let flags =
            ["-I", include.to_str().unwrap(), "--json", "report.json", "--timeout", timeout, "--schedule", schedule];
        let run = folder.asctwin(&[&["run", "examples.asc"], &flags[..], &["--", &variant.to_string()]].concat());
        assert_ne!(run.status, Some(2), "{run}");
        let report = folder.json("report.json");
        let findings = report["findings"].as_array().unwrap();
        let is_found = findings.iter().any(|finding| finding["code"] == *code);
        if if is_faulty { !is_found } else { !findings.is_empty() || run.status != Some(0) } {
            complaints += &format!("{code}, {}: {run}\n", if is_faulty { "faulty" } else { "mended" });
        }
    }
    assert!(complaints.is_empty(), "{complaints}");
}

fn the_names_of_npu_check_lead_to_our_codes() {
    let folder = Folder::new();
    folder.asctwin(&["explain", "ErrorSync1"]).exits_with(0).says("race-war (npu_check: ErrorSync1)").says("race-waw");
    folder.asctwin(&["explain", "dedlock"]).exits_with(2).says("did you mean `deadlock`?");
}
