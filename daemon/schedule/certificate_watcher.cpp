#include "daemon/schedule/certificate_watcher.h"

#include <spdlog/spdlog.h>

namespace pmu {

CertificateWatcher::CertificateWatcher(boost::asio::io_context& io, std::string web_config_file,
                                       HttpServer& server)
    : file_(std::move(web_config_file)), server_(server), timer_(io) {
  look();
}

void CertificateWatcher::look() {
  // One look starts a reading, and the next takes its result.
  if (!reading_.valid()) {
    const auto task =
        std::make_shared<std::packaged_task<Result<std::shared_ptr<const WebAccess>>()>>(
            [file = file_] { return load_web_access(file); });
    reading_ = task->get_future();
    worker_.post([task] { (*task)(); });
  } else if (reading_.wait_for(Duration::zero()) == std::future_status::ready) {
    const auto access = reading_.get();
    if (access) server_.renew_certificate(**access);
    // A certificate and its key are written one after the other, so one failure means nothing.
    failures_ = access ? 0 : failures_ + 1;
    if (failures_ == 2) spdlog::warn("the old certificate stays: {}", describe(access.error()));
  }
  timer_.expires_after(std::chrono::seconds{reading_.valid() ? 1 : 4});
  timer_.async_wait([this](const boost::system::error_code& cancelled) {
    if (!cancelled) look();
  });
}

}  // namespace pmu
