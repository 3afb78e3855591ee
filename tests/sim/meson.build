# SPDX-License-Identifier: MIT

if not get_option('sim')
  subdir_done()
endif

idep_sim_bench = declare_dependency(
  link_with : static_library(
    'sim_bench',
    'bench.c',
    dependencies : [idep_amdgpu_client, idep_sim_model],
  ),
  include_directories : inc_tests,
  dependencies : [idep_amdgpu_client, idep_sim_model],
)

# Each program, and the chips it runs on.
sim_tests = {
  'model' : ['navi21'],
  'kernel' : ['navi31-harvested'],
  'cp' : ['vega10', 'navi21'],
  'spm' : ['navi10', 'navi21-harvested', 'navi22-uneven', 'navi31-harvested', 'gfx1151', 'gfx1201'],
}

sim_preload = ' '.join(sanitizer_preload + libgpuprof_sim.full_path())

foreach name, chips : sim_tests
  program = executable(name + '_test', name + '_test.c', dependencies : [idep_sim_bench, dep_cmocka])
  foreach chip : chips
    test(
      chips.length() > 1 ? name + '-' + chip : name,
      program,
      env : test_env + {'LD_PRELOAD' : sim_preload, 'GPUPROF_SIM' : chip},
      depends : libgpuprof_sim,
      protocol : 'tap',
      suite : 'sim',
    )
  endforeach
endforeach

sim_provoke = executable('provoke', 'provoke.c', dependencies : idep_sim_bench)

foreach name : ['rules', 'radv', 'preload']
  test(
    name,
    python,
    args : files(name + '_test.py'),
    env : test_env,
    depends : [libgpuprof_sim, sim_provoke, vk_compute],
    protocol : 'tap',
    suite : 'sim',
    timeout : 600,
  )
endforeach

if with_amd and get_option('tools') and get_option('vulkan')
  test(
    'sqtt',
    python,
    args : files('sqtt_test.py'),
    env : test_env,
    depends : [
      gpuprof_exe,
      libgpuprof_sim,
      vk_compute,
      vulkan_layer,
      executable('trace_scene', 'trace_scene.c', dependencies : idep_sim_bench),
    ],
    protocol : 'tap',
    suite : 'sim',
    timeout : 600,
  )
endif
