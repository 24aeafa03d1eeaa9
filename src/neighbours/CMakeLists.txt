w2v_component(neighbours SOURCES save_neighbours.cpp)
