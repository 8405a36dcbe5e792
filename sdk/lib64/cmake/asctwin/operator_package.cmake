# npu_op_package and its kin. They only gather words, in each target's property ASCTWIN_WORDS, for the one
# `asctwin package` that builds the whole package. Plugins and graph prototypes are not built: the twin runs no graph.

if(NOT ASCEND_AUTOGEN_PATH)
    set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen")
endif()

function(_asctwin_add_words target prefix)
    list(TRANSFORM ARGN PREPEND "${prefix}" OUTPUT_VARIABLE words)
    set_property(TARGET ${target} APPEND PROPERTY ASCTWIN_WORDS ${words})
endfunction()

function(_asctwin_add_host_sources target)
    foreach(source IN LISTS ARGN)
        get_filename_component(source "${source}" ABSOLUTE)
        if(source MATCHES "\\.(cpp|cc|cxx)$")
            _asctwin_add_words(${target} --host-source= "${source}")
        endif()
    endforeach()
endfunction()

function(npu_op_package name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "CONFIG" "TYPE;INSTALL_PATH" "")
    if(NOT arg_TYPE MATCHES "^(RUN|SHARED|STATIC)$")
        message(FATAL_ERROR "npu_op_package(${name}) needs TYPE RUN, SHARED or STATIC")
    endif()
    if(NOT arg_INSTALL_PATH)
        set(arg_INSTALL_PATH "${CMAKE_BINARY_DIR}")
    endif()
    set(stage "${CMAKE_CURRENT_BINARY_DIR}/asctwin/${name}")
    set(package "asctwin_package_${name}")
    set(library "$<TARGET_PROPERTY:${package},ASCTWIN_LIBRARY>")
    set(headers "$<TARGET_PROPERTY:${package},ASCTWIN_HEADERS>")

    set(finish "")
    if(arg_TYPE STREQUAL RUN)
        set(finish COMMAND sh "${ASCTWIN_ROOT}/lib64/cmake/asctwin/make_installer.sh"
            "${name}" "${stage}" "${arg_INSTALL_PATH}" "${CMAKE_SYSTEM_PROCESSOR}")
        install(DIRECTORY "${stage}/" DESTINATION "${arg_INSTALL_PATH}/packages/vendors/${name}/op_api")
    else()
        set(file libcust_opapi.so)
        if(arg_TYPE STREQUAL STATIC)
            set(file "lib${name}.a")
        endif()
        configure_file("${ASCTWIN_ROOT}/lib64/cmake/asctwin/package-config.cmake.in"
            "${stage}/lib/cmake/${name}/${name}-config.cmake" @ONLY)
        install(DIRECTORY "${stage}/" DESTINATION "${arg_INSTALL_PATH}")
    endif()

    file(MAKE_DIRECTORY "${stage}/lib")
    add_custom_target(${package} ALL
        COMMAND "${ASCTWIN_ROOT}/bin/asctwin" package "$<GENEX_EVAL:$<TARGET_PROPERTY:${package},ASCTWIN_WORDS>>"
            "--library=${library}" "--headers=${headers}"
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${library}" "${stage}/lib"
        COMMAND "${CMAKE_COMMAND}" -E copy_directory "${headers}" "${stage}/include"
        ${finish}
        COMMAND_EXPAND_LISTS VERBATIM)
    set_target_properties(${package} PROPERTIES ASCTWIN_TYPE ${arg_TYPE} ASCTWIN_STAGE "${stage}"
        ASCTWIN_HEADERS "${ASCEND_AUTOGEN_PATH}" ASCTWIN_LIBRARY "${CMAKE_CURRENT_BINARY_DIR}/libcust_opapi.so")
    if(arg_TYPE STREQUAL STATIC)
        set_target_properties(${package} PROPERTIES ASCTWIN_LIBRARY "${CMAKE_CURRENT_BINARY_DIR}/${file}")
    endif()

    if(NOT TARGET asctwin_all_kernels)
        add_custom_target(asctwin_all_kernels)
    endif()
    set_property(TARGET ${package} APPEND PROPERTY ASCTWIN_WORDS
        "$<GENEX_EVAL:$<TARGET_PROPERTY:asctwin_all_kernels,ASCTWIN_WORDS>>")

    foreach(step binary package)
        if(NOT TARGET ${step})
            add_custom_target(${step})
        endif()
        add_dependencies(${step} ${package})
    endforeach()
endfunction()

# For the projects of `msopgen`: a package that is both an archive and a shared library, in `folder` once it is built.
function(asctwin_op_libraries name folder)
    npu_op_package(${name} TYPE STATIC INSTALL_PATH "${folder}")
    get_target_property(stage asctwin_package_${name} ASCTWIN_STAGE)
    add_custom_command(TARGET asctwin_package_${name} POST_BUILD
        COMMAND "${ASCTWIN_ROOT}/bin/bisheng" -shared -o "${stage}/lib/libcust_opapi.so"
            -Wl,--whole-archive "${stage}/lib/lib${name}.a" -Wl,--no-whole-archive
        COMMAND "${CMAKE_COMMAND}" -E copy_directory "${stage}" "${folder}"
        VERBATIM)
endfunction()

# JOIN_OP_DEF joins the prototypes of several chips, and a package of the twin has one.
function(npu_op_code_gen)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUT_DIR;PACKAGE;JOIN_OP_DEF;PROJECT_NAME;ACCESS_PREFIX;ENABLE_SOURCE;JOBS"
        "SRC;COMPILE_OPTIONS;LINK_OPTIONS;OPTIONS")
    foreach(key ACCESS_PREFIX LINK_OPTIONS OPTIONS)
        if(arg_${key})
            message(WARNING "asctwin builds the package without ${key} ${arg_${key}}")
        endif()
    endforeach()
    set(package "asctwin_package_${arg_PACKAGE}")
    _asctwin_add_host_sources(${package} ${arg_SRC})
    _asctwin_add_words(${package} --host-flag= ${arg_COMPILE_OPTIONS})
    _asctwin_add_words(${package} --compute-unit= ${ASCEND_COMPUTE_UNIT})
    set_target_properties(${package} PROPERTIES ASCTWIN_HEADERS "${arg_OUT_DIR}")
endfunction()

# The target is never compiled. It is there to take the project's target_include_directories and the like.
# Libraries that it links are not: the linker names a symbol that the host code then lacks.
function(npu_op_library target)
    list(REMOVE_ITEM ARGN TYPE)
    list(POP_FRONT ARGN kind)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL "${ASCTWIN_ROOT}/lib64/cmake/asctwin/empty.cpp")
    set_target_properties(${target} PROPERTIES ASCTWIN_KIND ${kind})
    if(kind STREQUAL TILING)
        _asctwin_add_host_sources(${target} ${ARGN})
        set(properties INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
        foreach(flag -I -D "")
            list(POP_FRONT properties property)
            set(values "$<FILTER:$<TARGET_PROPERTY:${target},${property}>,INCLUDE,.>")
            set(words "--host-flag=${flag}$<JOIN:${values},$<SEMICOLON>--host-flag=${flag}>")
            set_property(TARGET ${target} APPEND PROPERTY ASCTWIN_WORDS "$<$<BOOL:${values}>:${words}>")
        endforeach()
    elseif(kind STREQUAL ACLNN)
        foreach(source IN LISTS ARGN)
            get_filename_component(source "${source}" ABSOLUTE)
            string(FIND "${source}" "${ASCEND_AUTOGEN_PATH}/" generated)
            if(EXISTS "${source}" AND NOT generated EQUAL 0)
                message(WARNING "asctwin does not build hand-written aclnn code: ${source}")
                _asctwin_add_words(${target} --api-source= "${source}")
            endif()
        endforeach()
    endif()
endfunction()

# Tiling that would run on the device's own CPU runs on the host.
function(npu_op_device_tiling_library target type)
    npu_op_library(${target} TILING ${ARGN})
endfunction()

function(_asctwin_add_kernel_words target flag units op_type)
    if(NOT TARGET ${target})
        add_custom_target(${target})
    endif()
    if(NOT units)
        set(units ALL)
    endif()
    if(NOT op_type)
        set(op_type ALL)
    endif()
    foreach(unit IN LISTS units)
        _asctwin_add_words(${target} "${flag}=${unit},${op_type}," ${ARGN})
    endforeach()
endfunction()

# TILING_LIBRARY gives the kernels their tiling structs, which here come from all of the package's host code.
function(npu_op_kernel_library target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SRC_BASE;TILING_LIBRARY" "")
    if(NOT TARGET ${target})
        add_custom_target(${target})
    endif()
    get_filename_component(base "${arg_SRC_BASE}" ABSOLUTE)
    _asctwin_add_words(${target} --kernel-base= "${base}")
endfunction()

function(npu_op_kernel_sources target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OP_TYPE;KERNEL_DIR;KERNEL_FILE" "COMPUTE_UNIT")
    if(NOT arg_KERNEL_DIR)
        set(arg_KERNEL_DIR .)
    endif()
    _asctwin_add_kernel_words(${target} --kernel-source "${arg_COMPUTE_UNIT}" "${arg_OP_TYPE}"
        "${arg_KERNEL_DIR}/${arg_KERNEL_FILE}")
endfunction()

function(npu_op_kernel_options target op_type)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMPUTE_UNIT;OPTIONS")
    if(arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "`${arg_UNPARSED_ARGUMENTS}` stands after neither COMPUTE_UNIT nor OPTIONS")
    endif()
    _asctwin_add_kernel_words(${target} --kernel-flag "${arg_COMPUTE_UNIT}" "${op_type}" ${arg_OPTIONS})
endfunction()

# The older spelling, for every kernel library. The operator comes first, or after OP_NAME.
function(add_ops_compile_options)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "OP_NAME" "COMPUTE_UNIT;OPTIONS")
    set(op_type ${arg_OP_NAME} ${arg_UNPARSED_ARGUMENTS})
    list(LENGTH op_type count)
    if(NOT count EQUAL 1)
        message(FATAL_ERROR "add_ops_compile_options needs one operator or ALL, and its flags after OPTIONS")
    endif()
    _asctwin_add_kernel_words(asctwin_all_kernels --kernel-flag "${arg_COMPUTE_UNIT}" ${op_type} ${arg_OPTIONS})
endfunction()

function(npu_op_package_add name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TYPE;PACKAGE_PATH" "LIBRARY;FILES")
    set(package "asctwin_package_${name}")
    foreach(target IN LISTS arg_LIBRARY)
        set_property(TARGET ${package} APPEND PROPERTY ASCTWIN_WORDS
            "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},ASCTWIN_WORDS>>")
        add_dependencies(${target} ${package})
        get_target_property(kind ${target} ASCTWIN_KIND)
        get_target_property(type ${package} ASCTWIN_TYPE)
        if(kind STREQUAL ACLNN AND type STREQUAL RUN)
            get_target_property(folder ${target} BINARY_DIR)
            set_target_properties(${package} PROPERTIES ASCTWIN_LIBRARY "${folder}/lib${target}.so")
            set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${folder}/lib${target}.so")
        endif()
    endforeach()
    if(arg_TYPE STREQUAL ACLNN)
        get_target_property(stage ${package} ASCTWIN_STAGE)
        file(COPY ${arg_FILES} DESTINATION "${stage}/include")
    elseif(arg_FILES)
        message(WARNING "asctwin's package has only aclnn calls and their headers, and leaves out ${arg_FILES}")
    elseif(arg_PACKAGE_PATH)
        message(WARNING "asctwin's package has one library, in op_api/lib, and none in ${arg_PACKAGE_PATH}")
    endif()
endfunction()
