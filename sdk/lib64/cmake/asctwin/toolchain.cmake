# `asctwin env` names this file in CMAKE_TOOLCHAIN_FILE, so that CMake reads it as a project starts. It chooses no compiler.
# Projects and their presets name a fixed place for CANN, and this leads them to the twin where that place has none.
if(NOT ASCEND_CANN_PACKAGE_PATH OR NOT EXISTS "${ASCEND_CANN_PACKAGE_PATH}/include")
    get_filename_component(_asctwin_root "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
    if(ASCEND_CANN_PACKAGE_PATH)
        message(STATUS "There is no CANN in ${ASCEND_CANN_PACKAGE_PATH}, so ASCEND_CANN_PACKAGE_PATH is asctwin's folder")
    endif()
    unset(ASCEND_CANN_PACKAGE_PATH)
    set(ASCEND_CANN_PACKAGE_PATH "${_asctwin_root}" CACHE PATH "Where CANN is" FORCE)
endif()
