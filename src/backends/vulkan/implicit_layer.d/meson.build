# SPDX-License-Identifier: MIT

# With src/backends of the build tree in XDG_DATA_DIRS, the loader finds the layer uninstalled.
configure_file(
  input : vulkan_manifest,
  output : 'VkLayer_gpuprof.json',
  configuration : {'library_path' : '..' / vulkan_layer_name},
)
