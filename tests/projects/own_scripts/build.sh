#!/usr/bin/env bash
# build.sh OPERATORS: calls op_build and opc as a project's own copy of the vendor's CMake scripts does, and installs
# the package in opp. The program `app` calls its operators.
set -euo pipefail
from=$1 package=$PWD/opp/vendors/mine
tiling=$package/op_impl/ai_core/tbe/op_tiling/liboptiling.so
cann=(-I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64")
library=(-fPIC -shared -fvisibility=hidden -D_GLIBCXX_USE_CXX11_ABI=0 "${cann[@]}")
mkdir -p autogen "$(dirname "$tiling")" "$package/op_api/lib"

c++ -std=c++17 "${library[@]}" "$from"/op_host/*.cpp -lregister -ltiling_api -Wl,-soname,libhost.so \
    -o "$(dirname "$tiling")/libhost.so"
ln -s libhost.so "$tiling"
"$ASCEND_HOME_PATH/toolkit/tools/opbuild/op_build" "$tiling" autogen
c++ -std=c++11 -Wall -Werror "${library[@]}" autogen/aclnn_*.cpp autogen/op_proto.cc plugin.cpp -lnnopbase \
    -o "$package/op_api/lib/libcust_opapi.so"
c++ -std=c++17 "$from/app/main.cpp" -Iautogen "${cann[@]}" -L"$package/op_api/lib" -Wl,-rpath,"$package/op_api/lib" \
    -lcust_opapi -lascendcl -o app
./app 1 || echo "status $? with no kernels"

echo load_priority=mine >opp/vendors/config.ini
cp -r "$from/op_kernel" src
ASCEND_OPP_PATH=$PWD/opp python3 compile_kernels.py autogen/aic-ascend910b-ops-info.ini "$package/op_impl/ai_core/tbe/kernel"
