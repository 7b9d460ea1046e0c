project('area', 'c')

assert(meson.get_compiler('c').sizeof('long long') == 8)
executable('main', 'main.c', link_with: static_library('area', 'area.c'))
