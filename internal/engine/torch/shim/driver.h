// Compiles the kernels of cuda/ with the NVRTC that comes with PyTorch, and loads them through the
// driver. Both libraries are opened by name, so that no header of the CUDA toolkit is needed.
#pragma once

#include <c10/util/Exception.h>
#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

namespace driver {

constexpr void* none = nullptr;

inline void* open_library(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_LAZY);
  TORCH_CHECK(library, "cannot load ", dlerror());
  return library;
}

inline void* find(void* library, const char* name) {
  void* function = dlsym(library, name);
  TORCH_CHECK(function, "found no ", name);
  return function;
}

// invoke calls a function that returns a status. The arguments must have its parameters' types.
template <class... Arguments>
int invoke(void* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

inline void* cuda(const char* name) {
  static void* const library = open_library("libcuda.so.1");
  return find(library, name);
}

inline void check(int status, const char* action) {
  if (status == 0) return;
  const char* text = nullptr;
  invoke(cuda("cuGetErrorString"), status, &text);
  TORCH_CHECK(false, action, ": ", text ? text : "an unknown error");
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  check(invoke(cuda(name), arguments...), name);
}

// open_nvrtc finds NVRTC through the library of PyTorch's that links it. NVRTC opens its built-ins
// by name, and does not look beside itself, so they are loaded for it. cuDNN uses both too.
inline void* open_nvrtc(const std::string& libraries) {
  void* library = open_library(libraries + "/libcaffe2_nvrtc.so");
  Dl_info info;
  TORCH_CHECK(dladdr(find(library, "nvrtcVersion"), &info), "found no NVRTC");
  int major = 0;
  int minor = 0;
  invoke(info.dli_saddr, &major, &minor);
  const std::string name = c10::str("libnvrtc-builtins.so.", major, ".", minor);
  dlopen(std::filesystem::path(info.dli_fname).replace_filename(name).c_str(), RTLD_LAZY);
  return library;
}

// architecture names that of the thread's GPU, as "sm_90".
inline std::string architecture() {
  constexpr int major_attribute = 75;
  constexpr int minor_attribute = 76;
  int gpu = 0;
  int major = 0;
  int minor = 0;
  call("cuCtxGetDevice", &gpu);
  call("cuDeviceGetAttribute", &major, major_attribute, gpu);
  call("cuDeviceGetAttribute", &minor, minor_attribute, gpu);
  return c10::str("sm_", major, minor);
}

inline std::string compile(void* nvrtc, const std::string& source, const std::string& target) {
  void* program = nullptr;
  const int failed = invoke(find(nvrtc, "nvrtcCreateProgram"), &program, source.c_str(),
                            "kernels.cu", /*headers=*/0, none, none);
  TORCH_CHECK(!failed, "NVRTC cannot start");
  const auto fetch = [&](const char* get_size, const char* get) {
    size_t size = 0;
    invoke(find(nvrtc, get_size), program, &size);
    std::string text(size, '\0');
    invoke(find(nvrtc, get), program, text.data());
    return text;
  };
  const std::string flag = "--gpu-architecture=" + target;
  const char* options[] = {flag.c_str(), "--std=c++17"};
  const bool compiled = invoke(find(nvrtc, "nvrtcCompileProgram"), program, 2, options) == 0;
  const std::string output = compiled ? fetch("nvrtcGetCUBINSize", "nvrtcGetCUBIN")
                                      : fetch("nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
  invoke(find(nvrtc, "nvrtcDestroyProgram"), &program);
  TORCH_CHECK(compiled, "NVRTC cannot compile for ", target, ": ", output);
  return output;
}

// store leaves a whole file or none, as other processes may be reading it. The folder need not be
// writable: then each process compiles for itself.
inline void store(const std::string& path, const std::string& content) {
  const std::string draft = c10::str(path, ".", gethostid(), ".", getpid());
  std::ofstream file(draft, std::ios::binary);
  file << content;
  file.close();
  if (!file || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
}

// load returns the kernels for the thread's GPU, whose code is kept in a file beside the shim.
inline void* load(int gpu, const std::string& source, const std::string& libraries,
                  const std::string& shim) {
  static std::mutex mutex;
  static std::map<int, void*> modules;
  const std::lock_guard lock(mutex);
  void*& module = modules[gpu];
  if (module) return module;

  void* nvrtc = open_nvrtc(libraries);
  const std::string target = architecture();
  const std::string path = std::filesystem::path(shim).replace_extension(target + ".cubin");
  std::ostringstream kept;
  kept << std::ifstream(path, std::ios::binary).rdbuf();
  std::string code = kept.str();
  if (code.empty()) {
    code = compile(nvrtc, source, target);
    store(path, code);
  }
  call("cuModuleLoadData", &module, code.data());
  return module;
}

} // namespace driver
