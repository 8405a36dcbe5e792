// What an operator project's plugin for TensorFlow, ONNX or Caffe registers. It is there so that the project builds:
// the twin converts no framework's model, so nothing asks for what a plugin says.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "asctwin/unused.h"

#define ASCTWIN_FOR_MODELS ASCTWIN_UNUSED("the twin converts no framework's model")

namespace ge {
class Operator;
}

namespace domi {

using Status = uint32_t;
const Status SUCCESS = 0;
const Status FAILED = 0xFFFFFFFF;

enum FrameworkType : uint8_t { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN = 4, ONNX = 5 };
enum class ImplyType : uint8_t { BUILDIN, TVM, CUSTOM, AI_CPU };

inline Status AutoMappingByOpFn(ASCTWIN_FOR_MODELS const ge::Operator& source, ASCTWIN_FOR_MODELS ge::Operator& op)
{
    return FAILED;
}

class OpRegistrationData {
public:
    using Parser = Status (*)(const ge::Operator&, ge::Operator&);

    explicit OpRegistrationData(ASCTWIN_FOR_MODELS const char* opType) {}
    OpRegistrationData& FrameworkType(ASCTWIN_FOR_MODELS domi::FrameworkType framework) { return *this; }
    OpRegistrationData& ImplyType(ASCTWIN_FOR_MODELS domi::ImplyType type) { return *this; }
    OpRegistrationData& OriginOpType(ASCTWIN_FOR_MODELS const char* type) { return *this; }
    OpRegistrationData& OriginOpType(ASCTWIN_FOR_MODELS std::initializer_list<const char*> types) { return *this; }
    OpRegistrationData& ParseParamsByOperatorFn(ASCTWIN_FOR_MODELS Parser parser) { return *this; }
};

} // namespace domi

#define ASCTWIN_PLUGIN_NAMED(number) asctwinPlugin##number
#define ASCTWIN_PLUGIN(number) ASCTWIN_PLUGIN_NAMED(number)
#define REGISTER_CUSTOM_OP(opType)                                                           \
    static const ::domi::OpRegistrationData ASCTWIN_PLUGIN(__COUNTER__) ASCTWIN_FOR_MODELS = \
        ::domi::OpRegistrationData(opType)
