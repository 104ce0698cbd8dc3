#include "dw_json.h"

#include <cmath>

namespace dw {

class JsonReader {
public:
    explicit JsonReader(std::string_view source) : rest_(source) {}

    bool whole(Json& out) {
        if (rest_.size() > kMaxBytes || !value(out, 0)) return false;
        skipSpace();
        return rest_.empty();
    }

private:
    static constexpr std::size_t kMaxBytes = 1 << 20;
    static constexpr int kMaxDepth = 16;
    std::string_view rest_;

    bool take(std::string_view word) {
        if (rest_.substr(0, word.size()) != word) return false;
        rest_.remove_prefix(word.size());
        return true;
    }

    void skipSpace() {
        while (take(" ") || take("\n") || take("\r") || take("\t")) {}
    }

    bool token(std::string_view word) {
        skipSpace();
        return take(word);
    }

    // Returns the character's place in `among`, or -1.
    int takeOneOf(std::string_view among) {
        const std::size_t place = rest_.empty() ? among.npos : among.find(rest_.front());
        if (place == among.npos) return -1;
        rest_.remove_prefix(1);
        return static_cast<int>(place);
    }

    bool value(Json& out, int depth) {
        if (depth > kMaxDepth) return false;
        if (token("{")) return members(out, "}", depth);
        if (take("[")) return members(out, "]", depth);
        if (take("\"")) return text(out.text_);
        if (take("true")) out.flag_ = true;
        else if (take("false")) out.flag_ = false;
        return out.flag_.has_value() || take("null") || number(out);
    }

    bool members(Json& out, std::string_view end, int depth) {
        if (token(end)) return true;
        do {
            if (end == "}" && !(token("\"") && text(out.keys_.emplace_back()) && token(":"))) return false;
            if (!value(out.items_.emplace_back(), depth + 1)) return false;
        } while (token(","));
        return token(end);
    }

    // Appends digits to `sum`, and returns how many there were. More than any double needs count as none.
    int digits(double& sum) {
        int count = 0;
        for (int digit = 0; (digit = takeOneOf("0123456789")) >= 0; sum = 10 * sum + digit) {
            if (++count > 40) return 0;
        }
        return count;
    }

    bool number(Json& out) {
        const double sign = take("-") ? -1 : 1;
        double mantissa = 0, exponent = 0;
        int decimals = 0;
        if (digits(mantissa) == 0 || (take(".") && (decimals = digits(mantissa)) == 0)) return false;
        if (takeOneOf("eE") >= 0) {
            const bool negative = takeOneOf("-+") == 0;
            if (digits(exponent) == 0 || (!negative && exponent > 200)) return false;
            if (negative) exponent = -exponent;
        }
        out.number_ = exponent < -200 ? 0 : sign * mantissa / std::pow(10.0, decimals - exponent);
        return true;
    }

    bool text(std::string& out) {
        while (!rest_.empty()) {
            const char next = rest_.front();
            rest_.remove_prefix(1);
            if (next == '"') return true;
            if (next != '\\') out += next;
            else if (const int escape = takeOneOf("\"\\/bfnrt"); escape >= 0) out += "\"\\/\b\f\n\r\t"[escape];
            else if (!take("u") || !codePoint(out)) return false;
        }
        return false;
    }

    int codeUnit() {
        int unit = 0;
        for (int i = 0; i < 4; i++) {
            const int digit = takeOneOf("0123456789abcdefABCDEF");
            if (digit < 0) return -1;
            unit = 16 * unit + (digit < 16 ? digit : digit - 6);
        }
        return unit;
    }

    bool codePoint(std::string& out) {
        int point = codeUnit();
        if (point < 0 || (point >= 0xDC00 && point < 0xE000)) return false;
        if (point >= 0xD800 && point < 0xDC00) {
            const int low = take("\\u") ? codeUnit() : -1;
            if (low < 0xDC00 || low >= 0xE000) return false;
            point = 0x10000 + ((point - 0xD800) << 10) + (low - 0xDC00);
        }
        static constexpr int kLeadBits[] = {0, 0xC0, 0xE0, 0xF0};
        int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        out += static_cast<char>(kLeadBits[more] | (point >> (6 * more)));
        while (more-- > 0) out += static_cast<char>(0x80 | ((point >> (6 * more)) & 0x3F));
        return true;
    }
};

Json Json::parse(std::string_view source) {
    Json parsed;
    if (!JsonReader(source).whole(parsed)) parsed = Json();
    return parsed;
}

const Json& Json::operator[](std::string_view key) const {
    static const Json absent{};
    for (std::size_t i = 0; i < keys_.size(); i++) {
        if (keys_[i] == key) return items_[i];
    }
    return absent;
}

std::optional<int> Json::count() const {
    if (!number_ || *number_ < 0 || *number_ > 2e9 || *number_ != std::floor(*number_)) return std::nullopt;
    return static_cast<int>(*number_);
}

std::optional<float> Json::probability() const {
    if (!number_ || *number_ < 0 || *number_ > 1) return std::nullopt;
    return static_cast<float>(*number_);
}

std::string jsonText(std::string_view text) {
    std::string out = "\"";
    for (const char next : text) {
        const auto code = static_cast<unsigned char>(next);
        if (next == '"' || next == '\\') out += {'\\', next};
        else if (code < 0x20) out += {'\\', 'u', '0', '0', "01"[code >> 4], "0123456789abcdef"[code & 15]};
        else out += next;
    }
    return out + '"';
}

std::string jsonSeconds(double time_s) { return std::to_string(std::llround(time_s * 1e6)) + "e-6"; }

}  // namespace dw
