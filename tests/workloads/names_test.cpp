#include "collectors/host/cgroup_names.h"
#include "tests/workloads/node.h"

namespace pmu::test {
namespace {

const std::string kAppId(64, 'a');
const std::string kSandboxId(64, 'b');
const std::string kLinks = "/var/log/containers/";
const std::string kSystemdPod =
    "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod12_34.slice";
const Labels kWebPod{{"kind", "pod"}, {"namespace", "shop"}, {"pod", "web-7d4b-x2"}};

void link_app(FakeHost& host) {
  host.set_file(kLinks + "web-7d4b-x2_shop_my-app-" + kAppId + ".log", "");
}

TEST(CgroupNames, ComeFromThePathWhereItTells) {
  const std::vector<std::pair<std::string, Labels>> cases = {
      {"/system.slice/nginx.service", {{"kind", "service"}, {"unit", "nginx.service"}}},
      {"/system.slice/_cpu.service", {{"kind", "service"}, {"unit", "cpu.service"}}},
      {"/user.slice", {{"kind", "other"}, {"unit", "user.slice"}}},
      {"/system.slice/slurmstepd.scope/job_17", {{"kind", "slurm_job"}, {"slurm_job", "17"}}},
      {"/system.slice/n1_slurmstepd.scope/sEKNKTV3WPV500/step_0",
       {{"kind", "slurm_job"}, {"slurm_job", "sEKNKTV3WPV500"}}},
      {"/system.slice/slurmstepd.scope/system", {{"kind", "other"}, {"unit", "slurmstepd.scope"}}},
      {R"(/machine.slice/machine-qemu\x2d3\x2ddb\x2d1.scope)", {{"kind", "vm"}, {"vm", "db-1"}}},
      {"/machine/qemu-12-7.libvirt-qemu", {{"kind", "vm"}, {"vm", "7"}}},
      {R"(/machine.slice/machine-qemu\x2d\x.scope)", {{"kind", "vm"}, {"vm", R"(\x)"}}},
      {"/docker/" + kAppId, {{"kind", "container"}}},
      {"/system.slice/docker-" + kAppId + ".scope/init.scope", {{"kind", "container"}}},
      {"/podman", {{"kind", "other"}}},
      {"/", {{"kind", "other"}}}};
  for (const auto& [path, labels] : cases) {
    EXPECT_EQ(CgroupName({path, kCgroupRoot + path}).labels(), labels) << path;
  }
}

TEST(CgroupNames, APodIsNamedUnderEachRuntimeAndDriver) {
  for (const auto& [pod, container] : std::vector<std::pair<std::string, std::string>>{
           {kSystemdPod, "/cri-containerd-" + kAppId + ".scope"},
           {kSystemdPod, "/crio-" + kAppId + ".scope"},
           {"/kubepods/besteffort/pod12-34", "/" + kAppId},
           {"/kubepods/pod12-34", "/crio-" + kAppId}}) {
    Node node;
    link_app(node.host);
    node.make(pod + container);
    node.tick();
    EXPECT_EQ(node.names(pod), kWebPod) << pod << container;
  }
}

TEST(CgroupNames, AContainerHasItsOwnNameAndTheSandboxItsPods) {
  Node node{with_cgroups(for_patterns({"/kubepods/pod*/*"}))};
  link_app(node.host);
  node.make("/kubepods/pod1/" + kAppId);
  node.make("/kubepods/pod1/" + kSandboxId);
  node.tick();
  Labels expected = kWebPod;
  expected["kind"] = "container";
  EXPECT_EQ(node.names("/kubepods/pod1/" + kSandboxId), expected);
  expected["container"] = "my-app";
  EXPECT_EQ(node.names("/kubepods/pod1/" + kAppId), expected);
}

TEST(CgroupNames, OneThatArrivesLateRestartsNoTotalAndOutlastsItsLink) {
  Node node;
  node.make("/kubepods/pod1/" + kAppId);
  node.spin("/kubepods/pod1/" + kAppId, 1);
  node.tick();
  EXPECT_EQ(node.names("/kubepods/pod1"), (Labels{{"kind", "pod"}}));
  node.remove("/kubepods/pod1");
  link_app(node.host);
  node.tick(10s);
  node.host.remove_file("/var/log/containers");
  node.tick(60s);
  EXPECT_EQ(node.names("/kubepods/pod1"), kWebPod);
  EXPECT_EQ(node.instructions("/kubepods/pod1"), 1000);
}

TEST(CgroupNames, ALinkThatTheKubeletCutShortStillNamesAndOthersAreIgnored) {
  Node node;
  const std::string pod(220, 'p');
  for (const std::string& link :
       {pod + "_ns_c-" + kAppId.substr(0, 25) + ".log", std::string{"x.log"}, std::string{"_"},
        std::string{"a_b_c.log"}}) {
    node.host.set_file(kLinks + link, "");
  }
  node.make("/kubepods/pod1/" + kAppId);
  node.tick();
  EXPECT_EQ(node.names("/kubepods/pod1").at("pod"), pod);
}

TEST(CgroupNames, SlurmsJobsTakeThePlaceOfTheirScopeWithEitherMethod) {
  for (const char* method : {"bpf", "perf"}) {
    Node node{with_cgroups({.lists = {{"method", {method}}}})};
    node.make("/system.slice/slurmstepd.scope/job_1");
    node.make("/system.slice/slurmstepd.scope/job_1/step_0");
    node.make("/system.slice/slurmstepd.scope/job_2");
    node.make("/system.slice/other.scope");
    node.tick();
    EXPECT_THAT(node.samples(kCgroupInstructions), SizeIs(3)) << method;
    EXPECT_EQ(node.names("/system.slice/slurmstepd.scope/job_2").at("slurm_job"), "2") << method;
    EXPECT_EQ(node.sample("pmu_cgroups", {{"state", "nested"}}), 0) << method;
  }
}

}  // namespace
}  // namespace pmu::test
