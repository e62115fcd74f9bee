# The options of nvcc, for the standalone build and the one inside OpenCV.

function(imgstats_compile_kernels target)
    # The code shared with the CPU module calls constexpr functions of the standard library.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
    # By default only PTX is compressed, and the machine code of each architecture takes over 20 MB.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
endfunction()
