from gpuconform._program import main

main()
