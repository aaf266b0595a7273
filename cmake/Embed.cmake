# Writes the file INPUT to OUTPUT as a C++ raw string literal.
file(READ "${INPUT}" text)
file(WRITE "${OUTPUT}" "R\"yoke_embedded(${text})yoke_embedded\"\n")
