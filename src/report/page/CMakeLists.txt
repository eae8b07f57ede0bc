gpuconform_add_layer(page
  SOURCES outcome.cpp page.cpp page_data.cpp summary.cpp
  USES gpuconform::report
  USES_PRIVATELY nlohmann_json::nlohmann_json)

# The SHA-256 of `text` as a Content-Security-Policy spells it. Three hexadecimal digits make two of base 64.
function(gpuconform_policy_hash variable text)
  set(alphabet ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  string(SHA256 hex "${text}")
  string(REGEX MATCHALL ... triples ${hex}00)
  foreach(triple IN LISTS triples)
    foreach(half "/ 64" "% 64")
      math(EXPR position "0x${triple} ${half}")
      string(SUBSTRING ${alphabet} ${position} 1 digit)
      string(APPEND digits ${digit})
    endforeach()
  endforeach()
  string(REGEX REPLACE ".$" = digits ${digits})
  set(${variable} sha256-${digits} PARENT_SCOPE)
endfunction()

# Sets <name> to the files of web/ joined, and <name>_hash to what allows that text in the page, and no other.
function(gpuconform_join_for_page name)
  foreach(file IN LISTS ARGN)
    file(READ web/${file} text)
    string(APPEND joined "\n${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${file})
  endforeach()
  gpuconform_policy_hash(hash "${joined}")
  set(${name} "${joined}" PARENT_SCOPE)
  set(${name}_hash ${hash} PARENT_SCOPE)
endfunction()

gpuconform_join_for_page(style theme.css layout.css sections.css)
gpuconform_join_for_page(script
  common.js data.js filter.js overview.js grid.js bits.js errors.js failures.js kernels.js main.js)
configure_file(web/page.html page.html @ONLY)
gpuconform_embed(gpuconform_page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
