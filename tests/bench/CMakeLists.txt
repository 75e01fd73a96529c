scoria_test(bench_tests scoria_bench)
