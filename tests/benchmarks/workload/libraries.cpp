/* A C++ program that spends its time in templates: Eigen, nlohmann/json and std::regex. It is
 * recorded as it runs, and so is the compiler that builds it.
 *
 * Usage: libraries CPU_SECONDS */
#include <Eigen/Dense>
#include <Eigen/Sparse>
#include <ctime>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <regex>
#include <sstream>

using nlohmann::json;

namespace
{

struct Reading {
    std::string station;
    std::string log;
    std::vector<double> values;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, station, log, values)

const int READINGS = 300;
const int VALUES = 48;

std::vector<Reading> make_readings(std::mt19937 &random)
{
    std::normal_distribution<double> noise;
    std::vector<Reading> readings(READINGS);
    for (Reading &reading : readings) {
        reading.station = "station-" + std::to_string(random() % 40);
        std::ostringstream log;
        for (int i = 0; i < 6; i++)
            log << "10.0." << random() % 256 << '.' << random() % 256 << " GET /readings/"
                << random() << " took " << random() % 900 << "ms; ";
        reading.log = log.str();
        std::generate_n(std::back_inserter(reading.values), VALUES, [&] { return noise(random); });
    }
    return readings;
}

std::vector<Reading> send_and_receive(const std::vector<Reading> &readings)
{
    json parsed = json::parse(json(readings).dump(1));
    return json::from_cbor(json::to_cbor(parsed)).get<std::vector<Reading>>();
}

double find_slowest_station(const std::vector<Reading> &readings)
{
    const std::regex request(R"((\d+\.){3}\d+ (GET|POST) (/\w+)+ took (\d+)ms)");
    std::map<std::string, double> waits;
    for (const Reading &reading : readings) {
        std::sregex_iterator match(reading.log.begin(), reading.log.end(), request);
        for (; match != std::sregex_iterator(); ++match)
            waits[reading.station] += std::stod((*match)[4]);
    }
    auto is_shorter = [](const auto &a, const auto &b) { return a.second < b.second; };
    return std::max_element(waits.begin(), waits.end(), is_shorter)->second;
}

double fit(const std::vector<Reading> &readings)
{
    Eigen::MatrixXd table(READINGS, VALUES);
    for (int i = 0; i < READINGS; i++)
        table.row(i) = Eigen::Map<const Eigen::RowVectorXd>(readings[i].values.data(), VALUES);
    Eigen::MatrixXd centred = table.rowwise() - table.colwise().mean();
    Eigen::MatrixXd covariance = centred.transpose() * centred;
    Eigen::VectorXd wanted = table.rowwise().sum();
    return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(covariance).eigenvalues().maxCoeff() +
           table.colPivHouseholderQr().solve(wanted).norm() +
           covariance.partialPivLu().inverse().trace();
}

double smooth(const std::vector<Reading> &readings)
{
    const int size = READINGS * VALUES;
    std::vector<Eigen::Triplet<double>> entries;
    Eigen::VectorXd values(size);
    for (int i = 0; i < size; i++) {
        values[i] = readings[i / VALUES].values[i % VALUES];
        entries.emplace_back(i, i, 3);
        if (i > 0)
            entries.emplace_back(i, i - 1, -1);
    }
    Eigen::SparseMatrix<double> springs(size, size);
    springs.setFromTriplets(entries.begin(), entries.end());
    return Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(springs).solve(values).norm();
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    std::mt19937 random(1);
    double sum = 0;
    while (std::clock() < std::stod(argv[1]) * CLOCKS_PER_SEC) {
        std::vector<Reading> readings = send_and_receive(make_readings(random));
        sum += find_slowest_station(readings) + fit(readings) + smooth(readings);
    }
    std::cout << sum << '\n';
}
