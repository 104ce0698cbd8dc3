// Just enough JSON for the protocol. It never throws, and does not depend on the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dw {

// Asking for what is absent, or of another type, gives an empty answer.
class Json {
public:
    // Returns null unless all of `source` is one value.
    static Json parse(std::string_view source);

    const Json& operator[](std::string_view key) const;
    const std::vector<Json>& items() const { return items_; }
    const std::string& text() const { return text_; }
    std::optional<double> number() const { return number_; }
    std::optional<int> count() const;
    std::optional<float> probability() const;
    bool isTrue() const { return flag_.value_or(false); }
    std::optional<bool> flag() const { return flag_; }
    bool isObject() const { return !keys_.empty(); }

private:
    friend class JsonReader;
    std::vector<std::string> keys_;
    std::vector<Json> items_;
    std::string text_;
    std::optional<double> number_;
    std::optional<bool> flag_;
};

std::string jsonText(std::string_view text);
inline const char* jsonFlag(bool value) { return value ? "true" : "false"; }
// To the microsecond, however long the clock has run.
std::string jsonSeconds(double time_s);

}  // namespace dw
