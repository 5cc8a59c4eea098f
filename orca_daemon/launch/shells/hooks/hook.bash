#include marks.bash
#include run.bash
#include install.bash
