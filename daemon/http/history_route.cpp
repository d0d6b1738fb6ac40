#include "daemon/http/history_route.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <atomic>
#include <mutex>

#include "daemon/history/answer_text.h"
#include "daemon/history/history.h"
#include "daemon/process/worker.h"

namespace pmu {
namespace {

constexpr int kMostWaitingQueries = 16;
// Answers are held until they are sent. Small ones pass even while slow readers hold large ones.
constexpr std::size_t kMostPointsBeingSent = 2 * kMostPoints;
constexpr std::size_t kPointsOfASmallAnswer = 30'000;

Response too_many_queries() {
  Response response = text_response(503, "Too many queries of the history are under way.");
  response.headers.emplace_back("Retry-After", "5");
  return response;
}

}  // namespace

struct HistoryRoute::Load : std::enable_shared_from_this<Load> {
  explicit Load(boost::asio::io_context& home) : io(&home) {}

  Response response_of(Result<Answer> answer) {
    if (!answer) return text_response(400, answer.error().message);
    const std::size_t points = answer->points;
    if (points > kPointsOfASmallAnswer && points_being_sent + points > kMostPointsBeingSent)
      return too_many_queries();
    Response response{
        .headers = {{"X-Content-Type-Options", "nosniff"}, {"Cache-Control", "no-store"}}};
    if (answer->lacks_the_disk) response.headers.emplace_back(kIncompleteHeader, "disk");
    points_being_sent += points;
    const std::shared_ptr<AnswerText> text{new AnswerText{*std::move(answer)},
                                           [self = shared_from_this(), points](AnswerText* sent) {
                                             self->points_being_sent -= points;
                                             delete sent;
                                           }};
    response.headers.emplace_back("Content-Type", text->content_type());
    response.stream = [text] { return text->next_piece(); };
    return response;
  }

  std::mutex mutex;
  boost::asio::io_context* io;  // Null once the server has gone.
  std::atomic<int> waiting = 0;
  std::atomic<std::size_t> points_being_sent = 0;
};

HistoryRoute::HistoryRoute(boost::asio::io_context& io) : load_(std::make_shared<Load>(io)) {}

HistoryRoute::~HistoryRoute() {
  const std::scoped_lock lock{load_->mutex};
  load_->io = nullptr;
}

void HistoryRoute::answer(const std::shared_ptr<History>& history,
                          const QueryParameters& parameters,
                          const std::shared_ptr<Client>& client) {
  if (!history || !history->is_on())
    return client->respond(text_response(404, "The history is off; set `history.enabled: true`."));
  const auto query = parse_query(parameters, time_of_day());
  if (!query) return client->respond(text_response(400, query.error().message));
  if (load_->waiting >= kMostWaitingQueries) return client->respond(too_many_queries());

  ++load_->waiting;
  if (!worker_) worker_ = std::make_unique<Worker>();
  worker_->post([load = load_, source = std::weak_ptr{history}, asked = *query,
                 weak = std::weak_ptr{client}] {
    --load->waiting;
    const auto alive = source.lock();
    if (!alive || weak.expired()) return;
    Response response = load->response_of(alive->answer(asked));
    const std::scoped_lock lock{load->mutex};
    if (load->io == nullptr) return;
    boost::asio::post(*load->io, [weak, response = std::move(response)] {
      if (const auto waiting = weak.lock()) waiting->respond(response);
    });
  });
}

}  // namespace pmu
