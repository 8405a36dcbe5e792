//! A kernel runs on cube cores however its source gives them work. Each way is a build of its own, since one sign of the
//! cube pass would hide the lack of another.

use libtest_mimic::Trial;

use crate::support::Folder;

pub fn tests() -> Vec<Trial> {
    trials![
        a_header_that_a_macro_names_can_test_for_the_core,
        a_flag_can_test_for_the_core,
        our_own_calls_can_test_for_the_core,
        a_plain_vector_kernel_is_compiled_once,
        a_kernel_that_does_nothing_keeps_its_type,
    ]
}

const PROGRAM: &str = r#"
#include "acl/acl.h"
#include "kernel_operator.h"
#include "lib/matmul_intf.h"
using namespace AscendC;

__aicore__ inline void Multiply()
{
    LocalTensor<float> a(TPosition::A2, 0, 256), b(TPosition::B2, 0, 256), c(TPosition::CO1, 0, 256);
    Mmad(c, a, b, MmadParams(16, 16, 16, 0, false, true));
}

#include KERNEL

int main()
{
    aclInit(nullptr);
    aclrtSetDevice(0);
    k<<<1, nullptr, nullptr>>>();
    return aclrtSynchronizeStream(nullptr);
}
"#;

const NAMES_KERNEL: &str = "-DKERNEL=\"kernel.h\"";

fn project(kernel: &str) -> Folder {
    let folder = Folder::new();
    folder.write("main.asc", PROGRAM);
    folder.write("kernel.h", kernel);
    folder
}

/// The kinds of the cores that one block of `k` ran on, by the names of their logs.
fn cores_of(kernel: &str, flags: &[&str]) -> Vec<String> {
    let (folder, run) = (project(kernel), ["run", "main.asc", NAMES_KERNEL, "--checks=none", "--npuchk"]);
    folder.asctwin(&[&run, flags].concat()).exits_with(0);
    let names = folder.path("npuchk").read_dir().unwrap().map(|log| log.unwrap().file_name().display().to_string());
    let mut kinds: Vec<_> = names.map(|name| name.rsplit('_').nth(1).unwrap().to_owned()).collect();
    kinds.sort();
    kinds
}

fn a_header_that_a_macro_names_can_test_for_the_core() {
    assert_eq!(cores_of("__global__ void k() {\n#ifdef SPLIT_CORE_CUBE\nMultiply();\n#endif\n}", &[]), ["cub"]);
}

fn a_flag_can_test_for_the_core() {
    assert_eq!(cores_of("__global__ void k() { if ON_CUBE { Multiply(); } }", &["-DON_CUBE=ASCEND_IS_AIC"]), ["cub"]);
}

fn our_own_calls_can_test_for_the_core() {
    assert_eq!(cores_of("__global__ void k() { Async<EngineType::AIC, Multiply>(); }", &[]), ["cub"]);
    let matmul = "using T = MatmulType<TPosition::GM, CubeFormat::ND, float>;\n\
                  __global__ void k() { Matmul<T, T, T> mm; mm.SetOrgShape(16, 16, 16); }";
    assert_eq!(cores_of(matmul, &["-DASCENDC_CUBE_ONLY"]), ["cub"]);
}

fn a_plain_vector_kernel_is_compiled_once() {
    let has_cube_pass = |body: &str| {
        let folder = project(&format!("__global__ void k() {{ {body} }}"));
        folder.asctwin(&["build", "main.asc", NAMES_KERNEL, "-o", "main"]).exits_with(0);
        String::from_utf8_lossy(&std::fs::read(folder.path("main")).unwrap()).contains("asctwin.cube.")
    };
    assert!(!has_cube_pass("PipeBarrier<PIPE_V>(); /* if ASCEND_IS_AIC */"));
    assert!(has_cube_pass("Multiply();"));
}

fn a_kernel_that_does_nothing_keeps_its_type() {
    assert_eq!(cores_of("__global__ __mix__(1, 2) void k() {}", &[]), ["cub", "vec", "vec"]);
}
