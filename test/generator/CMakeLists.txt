set(campaign ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/campaign.py --jobs 1
    --unspill $<TARGET_FILE:unspill>)
add_test(NAME Generated.OnOclgrind COMMAND ${campaign} 0:400 --folder oclgrind --devices oclgrind)
add_test(NAME Generated.OnPocl COMMAND ${campaign} 100:116 --folder pocl --devices pocl)
add_test(NAME Generated.CudaOnCpu COMMAND ${campaign} 0:7 29 50 54 --folder cuda --language cuda)
add_test(NAME Generated.ShrinksAPlantedFault
         COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/campaign_test.py)
set_tests_properties(Generated.OnOclgrind Generated.OnPocl Generated.ShrinksAPlantedFault
                     PROPERTIES LABELS generator)
set_tests_properties(Generated.CudaOnCpu PROPERTIES LABELS "generator;cuda")
