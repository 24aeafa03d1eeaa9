w2v_component(neighbours SOURCES find_neighbours.cpp next_item.cpp save_neighbours.cpp)
