// Prints what each of a target's features and CPUs implies in LLVM, directly or not.
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include <cstdio>

int main(int, char **arguments) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  std::string error;
  llvm::Triple triple(arguments[1]);
  auto *target = llvm::TargetRegistry::lookupTarget(triple, error);
  auto *info = target->createMCSubtargetInfo(triple, "", "");
  auto print = [&](const char *kind, const char *name) {
    std::printf("%s %s", kind, name);
    for (auto &feature : info->getEnabledProcessorFeatures())
      std::printf(" %s", feature.Key);
    std::puts("");
  };
  for (auto &feature : info->getAllProcessorFeatures()) {
    info->setDefaultFeatures("", "", std::string("+") + feature.Key);
    print("feature", feature.Key);
  }
  for (auto &cpu : info->getAllProcessorDescriptions()) {
    info->setDefaultFeatures(cpu.Key, "", "");
    print("cpu", cpu.Key);
  }
}
