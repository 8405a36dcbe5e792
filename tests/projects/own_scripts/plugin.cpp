#include "register/register.h"

namespace domi {
REGISTER_CUSTOM_OP("Head").FrameworkType(TENSORFLOW).OriginOpType("Head").ParseParamsByOperatorFn(AutoMappingByOpFn);
REGISTER_CUSTOM_OP("Offset").FrameworkType(ONNX).OriginOpType({"a::Offset", "b::Offset"}).ImplyType(ImplyType::TVM);
}
