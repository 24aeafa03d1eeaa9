w2v_component(neighbours SOURCES next_item.cpp save_neighbours.cpp)
