#pragma once

#include "emulator/check/context.hpp"

namespace lockstep::check {

std::unique_ptr<engine::WorkerObserver> make_worker_checker(LaunchState& launch,
                                                            const engine::Worker& worker);

}  // namespace lockstep::check
