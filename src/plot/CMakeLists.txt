w2v_component(plot
  SOURCES
    draw_html.cpp
    draw_svg.cpp
    labels.cpp
    plot.cpp
    tsne.cpp
  LINK nlohmann_json::nlohmann_json PkgConfig::utf8proc)

# The plot's page, with its style and script inside, becomes one string in page.hpp.
foreach(part html css js)
  file(READ page/page.${part} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
endforeach()
string(CONFIGURE "${page_html}" page_html @ONLY)
configure_file(page/page.hpp.in page.hpp @ONLY)
target_include_directories(w2v_plot PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
