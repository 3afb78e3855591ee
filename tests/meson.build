# SPDX-License-Identifier: MIT

dep_cmocka = dependency('cmocka')
inc_tests = include_directories('.')

subdir('sanitizers')

# Every test prints TAP, so that each case is counted and a skip is visible.
test_env = {
  'CMOCKA_MESSAGE_OUTPUT' : 'TAP',
  'PYTHONDONTWRITEBYTECODE' : '1',
  'PYTHONPATH' : meson.current_source_dir(),
  'TEST_BUILD_DIR' : meson.project_build_root(),
  'TEST_SOURCE_DIR' : meson.project_source_root(),
  'TEST_REFERENCE_DIR' : get_option('reference-dir'),
  'TEST_ROCR_DIR' : get_option('rocr-dir'),
  'TEST_SANITIZER' : ' '.join(sanitizer_preload),
  'TEST_SECOND_RADV' : get_option('second-radv'),
  'TEST_TRACE_PROCESSOR_DIR' : get_option('trace-processor-dir'),
}

subdir('util')
subdir('programs')
subdir('sim')
subdir('counters')
subdir('amd')
subdir('intel')
subdir('files')
subdir('passes')
subdir('trace')
subdir('pcs')
subdir('tools')
subdir('findings')
subdir('walk')
subdir('layer')
subdir('khr')
subdir('gl')
subdir('control')
subdir('faults')
subdir('diff')
subdir('intel/layer')
subdir('perfetto')
subdir('formats')
subdir('html')
subdir('selftest')
subdir('package')
subdir('safety')
subdir('reading')
subdir('fuzz')
