# compare.py compiles these itself. As targets they are linted with the rest.
pairrank_add_program(compile_time_ldlt EXCLUDE_FROM_ALL ldlt.cpp)
pairrank_add_program(compile_time_in_memory EXCLUDE_FROM_ALL in_memory.cpp)
pairrank_add_program(compile_time_umbrella EXCLUDE_FROM_ALL umbrella.cpp)
