#pragma once

#include "server/clients/client.h"

namespace scoria {

Client::Endpoint EndpointOf(int socket);

}  // namespace scoria
