#pragma once

#include "frontend/process/socket.hpp"
#include "frontend/wire.hpp"
